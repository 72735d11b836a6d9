-- The baskets that hold an itemset's anchors, and so may hold all of it.
SELECT set_id, size, part, basket_id, worth, units
FROM (
    FROM ($anchored)
    UNION ALL
    SELECT part, basket_id, worth, item_id, item_id, units FROM _hui_cells
)
JOIN _hui_affordable USING (part, low, high)
WHERE $in_time
