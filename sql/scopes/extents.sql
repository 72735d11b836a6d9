SELECT
    ${groups}
    0 AS window_slot,
    coalesce(min(basket_id), 0)::BIGINT AS first_basket,
    count(*) AS basket_count,
    coalesce(sum(net), 0)::BIGINT AS total
FROM _hui_baskets
GROUP BY ALL
