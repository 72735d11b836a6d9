INSERT INTO $schema._results
SELECT ${groups}window_slot, itemset_id, $utility, support, CASE WHEN total > 0 THEN units::DOUBLE / total END, item_utilities
FROM _hui_mined
JOIN _hui_today USING (scope)
JOIN $schema._itemsets USING (items)
JOIN (
    SELECT scope, items, list(utility ORDER BY item ASC) AS item_utilities
    FROM (
        SELECT scope, set_id, item_id, $member_utility AS utility
        FROM (
            SELECT scope, set_id, unnest(items) AS item_id, unnest(member_units) AS units
            FROM _hui_candidate_parts JOIN _hui_known_counts USING (set_id, part)
        ), _hui_scale
        GROUP BY scope, set_id, item_id, decimals, factor
    )
    JOIN _hui_sets USING (set_id) JOIN $schema._items USING (item_id)
    GROUP BY scope, items
) USING (scope, items),
_hui_scale
