-- Each itemset of a window's result or the one before, with the units known from those results.
-- It reads _hui_standing (results by window), _hui_intact (scopes) and _hui_moved (windows).
SELECT move.*, move.window_slot = first_window AS is_first,
    now.scope, now.total, earlier.scope AS previous_scope, earlier.total AS previous_total
FROM (
    SELECT ${groups}window_slot + later AS window_slot, items, max(units) FILTER (later = 0) AS units, max(units) FILTER (later = 1) AS previous_units
    FROM _hui_standing, range(2) AS step(later)
    GROUP BY ALL
) AS move
JOIN _hui_moved AS frame ON move.window_slot = frame.window_slot $move_in_frame
LEFT JOIN _hui_intact AS now ON now.window_slot = move.window_slot $move_in_now
LEFT JOIN _hui_intact AS earlier ON earlier.window_slot = move.window_slot - 1 $move_in_earlier
