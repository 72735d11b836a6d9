-- The baskets that hold an itemset's anchors and its items with a bit, and so may hold all of it.
SELECT set_id, size, lookups, part, basket_id, worth, low_units, high_units
FROM (
    FROM ($anchored)
    UNION ALL
    SELECT part, basket_id, worth, item_id, item_id, units, 0, -1 FROM _hui_cells
) AS hit
JOIN _hui_affordable USING (part, low, high)
WHERE bits & held = bits AND $in_time
-- No rows, but a large estimate. Without it, later joins hash the leads and not the cells.
UNION ALL BY NAME
(SELECT n AS set_id, n AS size, n AS lookups FROM range(10_000_000_000) AS phantom(n) LIMIT (SELECT 0))
