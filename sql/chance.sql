-- name: buyers
-- Each basket with the number of its customer. One without a customer is a buyer of its own.
SELECT basket_id, dense_rank() OVER (ORDER BY customer ASC, CASE WHEN customer IS NULL THEN basket_id END ASC) AS buyer
FROM (
    SELECT basket_id, min(customer) AS customer
    FROM $numbered_lines GROUP BY basket_id
    HAVING CASE WHEN min(customer) <> max(customer) THEN error(concat(
        '[HUI-DATA] One basket has lines of the customers ', min(customer)::VARCHAR, ' and ', max(customer)::VARCHAR,
        ': if those are two baskets, name both columns in basket, as in (order_id, customer_id).')) ELSE true END
)

-- name: chosen materialized
-- One row: the answer of the UDF that chooses each scope's bundles.
SELECT _hui_bundles($job, lines, spill, $parents, $scope_list, $required, $start_time) AS answer FROM $handed

-- name: asked materialized
-- The itemsets to measure, numbered.
SELECT *, row_number() OVER () AS asked_id FROM $itemsets

-- name: measured materialized
-- One row: the answer of the UDF that measures them. mining/chance/measuring.py says what each flag asks for.
SELECT _hui_measure(
    $job, lines, spill, $parents,
    (
        SELECT list({
            asked_id: asked_id, first: first_basket, stop: first_basket + basket_count, items: list_sort(items, 'ASC'), consequent: consequent,
            is_weighed: is_weighed, is_visited: is_visited, is_covered: $is_covered::UTINYINT
        } ORDER BY scope ASC)
        FROM (
            SELECT asked_id, scope, items, $consequent AS consequent, ($is_weighed)::UTINYINT AS is_weighed, ($is_visited)::UTINYINT AS is_visited FROM $asked
        )
        JOIN $scopes USING (scope)
    ),
    $start_time
) AS answer
FROM $handed

-- name: with_measures
-- The itemsets with some of those measures. A window without baskets has no scope, and no answer.
SELECT * EXCLUDE (asked_id) FROM $asked LEFT JOIN (
    SELECT asked_id, $wanted FROM (
        SELECT * REPLACE (if(len(member_units) > 1, expected, NULL) AS expected, if(len(member_units) > 1, p_value, NULL) AS p_value) FROM $answers
    )
) USING (asked_id)

-- name: beyond_chance
-- Two columns, from `expected`, `support` and `units`.
CASE WHEN expected > 0 THEN support / expected END AS adjusted_lift,
    CASE WHEN support > 0 THEN (@utility(units))::DOUBLE * (1 - expected / support) END AS excess_utility

-- name: columns
-- The measures against chance, and those of the buyers if there is a customer.
expected AS expected_support, $beyond_chance, p_value $of_buyers

-- name: of_buyers
-- Those of the buyers.
, customers, CASE WHEN support > 0 THEN top_customer_baskets::DOUBLE / support END AS top_customer_share

-- name: bundles_result
-- The rows of hui_bundles.
SELECT $groups list_transform(items, lambda id: item_values[id]) AS itemset, @utility(units) AS utility, support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share, $columns,
    list_transform(member_units, lambda own: @utility(own)) AS item_utilities,
    top_basket_units::DOUBLE / units AS top_basket_share @labels(items)
FROM $found JOIN $scopes USING (scope) CROSS JOIN $scale @join_in_order($dictionary ON true)
ORDER BY scope ASC, place ASC
