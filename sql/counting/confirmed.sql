-- The leads that also hold the items without a bit.
SELECT set_id, any_value(size), any_value(lookups), any_value(hit.part), hit.basket_id, any_value(hit.worth), any_value(low_units), any_value(high_units)
-- Unnesting after the join keeps the optimizer from joining whole baskets first.
FROM (
    SELECT hit.*, unnest(bitless) AS item_id
    FROM _hui_leads AS hit JOIN (SELECT set_id, bitless FROM _hui_anchors) USING (set_id)
    WHERE lookups > 0
) AS hit
JOIN _hui_cells AS cell ON (hit.basket_id::BIGINT << 31 | hit.item_id) = (cell.basket_id::BIGINT << 31 | cell.item_id)
WHERE $in_time
GROUP BY set_id, hit.basket_id
HAVING count(*) = any_value(lookups)
