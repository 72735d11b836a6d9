-- The stored windows. One whose rows are not in the source as they were cannot be counted again.
SELECT ${stored_groups}stored.window_slot, CASE WHEN stored.signature = today.signature THEN scope END AS scope, $units AS total
FROM (SELECT *, total_utility AS utility FROM $schema._extents) AS stored
LEFT JOIN _hui_today AS today ON today.window_slot = stored.window_slot $today_is_stored,
_hui_scale
