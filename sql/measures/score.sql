SELECT
    ${groups}
    itemset,
    $utility AS utility,
    support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share,
    list_transform(list_sort(members, 'ASC'), lambda member: $member_utility) AS item_utilities,
    CASE WHEN units > 0 THEN top_member_units::DOUBLE / units END AS top_item_share,
    CASE WHEN units > 0 THEN top_basket_units::DOUBLE / units END AS top_basket_share,
    $basket_utility AS basket_utility,
    CASE
        WHEN NOT all_occur THEN NULL
        WHEN support = 0 THEN 0
        -- The plain product is exact for short itemsets, and overflows for long ones.
        WHEN len(itemset) * log10(basket_count) < 290 THEN support * pow(basket_count, len(itemset) - 1) / supports_product
        ELSE exp(ln(support) + (len(itemset) - 1) * ln(basket_count) - log_supports_product)
    END AS lift,
    support::DOUBLE / covered AS bond,
    support::DOUBLE / top_member_support AS all_confidence
    $labels
FROM (
    SELECT * REPLACE (coalesce(support, 0) AS support, coalesce(units, 0) AS units)
    FROM _hui_member_facts
    JOIN (SELECT set_id, itemset FROM _hui_given) USING (set_id)
    JOIN (SELECT *, first_basket AS part FROM _hui_scopes) USING (part)
    LEFT JOIN _hui_covers USING (set_id, part)
    LEFT JOIN (
        SELECT set_id, part, count(*) AS support, sum(units) AS units, max(units) AS top_basket_units, sum(net) AS basket_units
        FROM _hui_basket_units JOIN _hui_baskets USING (basket_id)
        GROUP BY ALL
    ) USING (set_id, part)
), _hui_scale
ORDER BY scope ASC, set_id ASC
