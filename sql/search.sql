-- name: basket_lines materialized
-- The lines, each with the number, part and transaction utility of its basket.
SELECT basket_id, part, tu, item, units $customer
FROM $lines AS line JOIN (FROM $baskets WHERE @seems_selective(tu)) AS home ON line.basket = home.basket @same_group(line, home)
WHERE @in_time(basket_id, item)

-- name: items materialized
-- The promising items, numbered in order from 1. An item's TWU is the sum of tu over its baskets.
SELECT item, count(*) AS line_count, (row_number() OVER (ORDER BY item ASC))::UINTEGER AS item_id
FROM $basket_lines GROUP BY item HAVING $is_promising

-- name: all_items materialized
-- Every item, numbered in order from 1.
SELECT item, (row_number() OVER (ORDER BY item ASC))::UINTEGER AS item_id
FROM $rows GROUP BY item QUALIFY @seems_selective(item_id)

-- name: numbered_lines
-- The lines of those items, with their numbers.
SELECT line.*, item_id FROM $lines AS line JOIN $items USING (item)

-- name: dictionary
-- One row: the items by number.
SELECT list(item ORDER BY item_id ASC) AS item_values $labels FROM $items

-- name: item_numbers
-- A list of the numbers of some items. One that is unpromising or never occurs is 0.
(SELECT coalesce(list(DISTINCT coalesce(item_id, 0)), [])::UINTEGER[] FROM ($named) LEFT JOIN $items USING (item))

-- name: scope_list
-- The scopes of the hand-over.
(SELECT list({scope: scope, first_basket: first_basket, end_basket: first_basket + basket_count, min_units: min_units, min_count: min_count, min_fraction: min_fraction}) FROM $scopes)

-- name: one_scope
-- The same for one scope of all the baskets, whose thresholds come from sums over the lines.
[{scope: 0, first_basket: 0, end_basket: 1::BIGINT << 32, min_units: $min_units, min_count: $min_count, min_fraction: $min_fraction}]

-- name: searched materialized
-- One row: the answer of the compiled search. engine/udfs/search.py describes the hand-over.
SELECT $udf($job, lines, spill, {
    scopes: $scopes, baskets_are_numbered: $baskets_are_numbered,
    required: $required, consequents: $consequents, parents: $parents,
    decode: $decode, dictionary: $dictionary, started: $start_time
}) AS answer, * EXCLUDE (lines, spill)
FROM $handed

-- name: answer
-- The rows that a UDF gave, or its error as the query's own.
SELECT unnest(answer.rows, max_depth := 2) $more
FROM $call WHERE CASE WHEN answer.error IS NULL THEN true ELSE error(answer.error) END

-- name: within_max_results
-- A condition that fails the query if a relation has too many rows.
(SELECT CASE WHEN count(*) > $max_results THEN error($message) ELSE true END FROM $relation)

-- name: with_dictionary
-- A FROM clause. The dictionary comes last, or a hash join would copy its lists for every row.
$found @join_in_order($dictionary ON true)

-- name: average_utility
-- The column of measure := 'average'.
(@utility(units))::DOUBLE / len(items) AS average_utility

-- name: result
-- Each itemset, with items for numbers and utilities for units.
SELECT $groups $window $itemset AS itemset, @utility(units) AS utility, support,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share $measures @labels(items)
FROM $found $ending
