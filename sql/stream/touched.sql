-- The windows that differ from the stored ones. One that has lost all its baskets has no scope.
SELECT ${either_groups}coalesce(today.window_slot, stored.window_slot) AS window_slot, scope
FROM _hui_today AS today
FULL JOIN $schema._extents AS stored ON today.window_slot = stored.window_slot $today_is_stored
WHERE coalesce(today.window_slot, stored.window_slot) >= $first_slot
    AND ($rebuild OR today.signature IS DISTINCT FROM stored.signature)
