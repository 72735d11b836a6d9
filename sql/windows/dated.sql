-- A basket's time is its earliest line's.
FROM _hui_basket_sums
WHERE CASE WHEN (
    SELECT CASE
        WHEN count(*) > count(ts) AND $refuse_nulls THEN error(concat(
            '[HUI-DATA] ', $ts, ' is NULL on every line of ', count(*) - count(ts), ' basket(s): fill it in, or drop them with nulls := ''skip''.'))
        WHEN NOT bool_and(isfinite(ts)) THEN error(concat('[HUI-DATA] ', $ts, ' holds an infinite time: filter those rows out.'))
        ELSE true
    END
    FROM _hui_basket_sums
) THEN ts IS NOT NULL END
