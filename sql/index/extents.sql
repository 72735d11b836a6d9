SELECT
    0 AS window_slot,
    0 AS first_basket,
    (SELECT count(*) FROM $schema.transactions WHERE $has_included_item) AS basket_count,
    (SELECT coalesce(sum(units), 0)::BIGINT FROM _hui_items WHERE NOT excluded) AS total
