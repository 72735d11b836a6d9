-- The stored results of the moved windows and of those before them.
SELECT ${result_groups}result.window_slot, items, $units AS units
FROM $schema._results AS result
JOIN $schema._itemsets USING (itemset_id)
JOIN (SELECT DISTINCT ${groups}window_slot - earlier AS window_slot FROM _hui_moved, range(2) AS step(earlier)) AS near
    ON result.window_slot = near.window_slot $result_is_near,
_hui_scale
