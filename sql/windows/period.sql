-- A window goes by the slot of its first partition.
FROM (
    SELECT
        ${period_groups}
        min(slot) AS first_window,
        greatest(min(slot), max(slot) - $span + 1) AS last_window,
        sum(basket_count) AS period_baskets
        $more
    FROM $parts
    GROUP BY ALL
)
WHERE CASE WHEN $too_many THEN error(concat(
    '[HUI-LIMIT] This would make ', last_window - first_window + 1, ' windows', $between, ': use a longer slide', $or_filter, '.'
)) ELSE true END
