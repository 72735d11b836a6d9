SELECT ${period_groups}window_slot, first_window, $start AS window_start, $stop AS window_end, $complete AS complete
FROM (SELECT *, unnest(range(first_window, last_window + 1)) AS window_slot FROM _hui_period)
