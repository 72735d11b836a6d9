-- name: dated
-- The baskets that have a time, which is their earliest line's.
FROM $basket_sums
WHERE CASE WHEN (
    SELECT CASE
        WHEN count(*) > count(ts) AND $refuse_nulls THEN error(concat(
            '[HUI-DATA] ', $ts, ' is NULL on every line of ', count(*) - count(ts), ' basket(s): fill it in, or drop them with nulls := ''skip''.'))
        WHEN NOT bool_and(isfinite(ts)) THEN error(concat('[HUI-DATA] ', $ts, ' holds an infinite time: filter those rows out.'))
        ELSE true END
    FROM $basket_sums
) THEN ts IS NOT NULL END

-- name: slotted
-- The baskets, each with its slot: the number of its partition.
SELECT *, $slot AS slot FROM $dated

-- name: parts materialized
-- One row for each group and partition that has baskets.
SELECT $groups slot, part, count(*) AS basket_count, sum(net) AS net $more FROM $baskets GROUP BY ALL

-- name: longest_gap
-- The most years between two partitions with baskets.
(SELECT max(years) FROM (SELECT (epoch(first_ts) - lag(epoch(first_ts)) OVER (ORDER BY slot ASC)) / 31557600 AS years FROM $parts))

-- name: period materialized
-- The first and the last window, in all or for each group. A window goes by the slot of its first partition.
FROM (
    SELECT $by min(slot) AS first_window, greatest(min(slot), max(slot) - $span + 1) AS last_window,
        sum(basket_count) AS period_baskets $more
    FROM $parts GROUP BY ALL
)
WHERE CASE WHEN last_window - first_window >= $most_windows
    THEN error(concat('[HUI-LIMIT] This would make ', last_window - first_window + 1, ' windows', $cure)) ELSE true END

-- name: windows materialized
-- Every window, with baskets or without.
SELECT $by window_slot, first_window, $start AS window_start, $stop AS window_end, $complete AS complete
FROM (SELECT *, unnest(range(first_window, last_window + 1)) AS window_slot FROM $period)

-- name: extents
-- The run of baskets of each group and window that has any.
SELECT extent.*, window_start, window_end, complete
FROM (
    SELECT $groups window_slot, min(part)::BIGINT AS first_basket, sum(basket_count)::BIGINT AS basket_count, sum(net)::BIGINT AS total
    FROM (
        SELECT partition.*, unnest(range(greatest(slot - $span + 1, first_window), least(slot, last_window) + 1)) AS window_slot
        FROM $parts AS partition JOIN $period AS period ON true @same_period(partition, period)
    )
    GROUP BY ALL
) AS extent
JOIN $windows AS frame ON extent.window_slot = frame.window_slot @same_period(extent, frame)
