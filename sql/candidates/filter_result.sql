SELECT
    ${groups}window_start,
    [item_values[low], item_values[high]] AS pair,
    slot - (SELECT min(slot) FROM _hui_parts) + 1 AS start,
    $twu AS twu
    $labels
FROM _hui_cumulative_filter JOIN _hui_scopes USING (scope) JOIN _hui_ordinals USING (ordinal)
CROSS JOIN _hui_scale
LEFT JOIN _hui_dictionary ON true
ORDER BY scope ASC, low ASC, high ASC
