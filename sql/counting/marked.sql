-- The cells, each with the bits of the items that its basket holds.
SELECT _hui_cells.*, coalesce(held, 0) AS held
FROM _hui_cells
LEFT JOIN (
    SELECT basket_id, bit_or(bit) AS held FROM _hui_cells JOIN (FROM _hui_rarities WHERE bit > 0) USING (item_id) GROUP BY basket_id
) USING (basket_id)
