-- The windows that have baskets.
SELECT extent.*, window_start, window_end, complete
FROM (
    SELECT ${groups}window_slot, min(part)::BIGINT AS first_basket, sum(basket_count)::BIGINT AS basket_count, sum(net)::BIGINT AS total
    FROM (
        SELECT partition.*, unnest(range(greatest(slot - $span + 1, first_window), least(slot, last_window) + 1)) AS window_slot
        FROM _hui_parts AS partition JOIN _hui_period AS period ON true $partition_in_period
    )
    GROUP BY ALL
) AS extent
JOIN _hui_windows AS frame ON extent.window_slot = frame.window_slot $extent_in_frame
