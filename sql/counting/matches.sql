-- The baskets that hold each itemset, and what it earns there.
SELECT set_id, part, basket_id, worth, units FROM _hui_leads WHERE size <= 2
UNION ALL
SELECT set_id, any_value(lead.part), basket_id, any_value(lead.worth), any_value(lead.units) + sum(cell.units)::BIGINT
-- Unnesting after the join keeps the optimizer from joining whole baskets first.
FROM (
    SELECT lead.*, unnest(others) AS item_id
    FROM _hui_leads AS lead JOIN _hui_anchors USING (set_id)
    WHERE lead.size > 2
) AS lead
JOIN _hui_cells AS cell USING (basket_id, item_id)
WHERE $in_time
GROUP BY set_id, basket_id, size
HAVING count(*) = size - 2
