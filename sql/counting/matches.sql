-- The baskets that hold each itemset, and what it earns there.
SELECT set_id, part, basket_id, worth, units FROM _hui_leads WHERE size <= 2
UNION ALL
SELECT set_id, any_value(lead.part), basket_id, any_value(lead.worth), any_value(lead.units) + sum(cell.units)::BIGINT
FROM _hui_leads AS lead
JOIN (
    SELECT set_id, item_id
    FROM (SELECT set_id, unnest(items) AS item_id FROM _hui_sets) JOIN _hui_anchors USING (set_id)
    WHERE item_id NOT IN (low, high)
) USING (set_id)
JOIN _hui_cells AS cell USING (basket_id, item_id)
WHERE $in_time
GROUP BY set_id, basket_id, size
HAVING count(*) = size - 2
