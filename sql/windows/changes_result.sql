SELECT
    ${groups}window_start, window_end, complete,
    list_transform(items, lambda id: item_values[id]) AS itemset,
    status,
    $utility AS utility,
    $previous_utility AS previous_utility,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share,
    CASE WHEN previous_total > 0 THEN previous_units::DOUBLE / previous_total END AS previous_share
    $labels
FROM (
    SELECT move.*, window_start, window_end, complete
    FROM _hui_changes AS move JOIN _hui_windows AS frame ON move.window_slot = frame.window_slot $move_in_frame
)
CROSS JOIN _hui_scale
LEFT JOIN _hui_dictionary ON true
WHERE $within_max_results
ORDER BY ${group_order}window_slot ASC, units DESC, len(items) ASC, items ASC
