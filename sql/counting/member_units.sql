-- What each member earns in the baskets that hold its whole itemset.
SELECT set_id, part, item_id, sum(cell.units)::BIGINT AS units
FROM (SELECT set_id, basket_id, unnest(items) AS item_id FROM _hui_matches JOIN _hui_sets USING (set_id))
JOIN _hui_cells AS cell USING (basket_id, item_id)
GROUP BY set_id, part, item_id
