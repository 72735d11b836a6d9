-- The windows whose changes must be made anew: those touched, and the next after each.
SELECT DISTINCT ${groups}window_slot + later AS window_slot, NULL::BIGINT AS first_window
FROM _hui_touched, range(2) AS step(later)
