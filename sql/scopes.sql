-- name: basket_sums
-- One row for each basket. Its transaction utility, tu, leaves losses out, so that it bounds any itemset.
SELECT $groups basket, sum(greatest(units, 0))::BIGINT AS tu, sum(units)::BIGINT AS net $more
FROM $lines GROUP BY ALL

-- name: checked_sums
-- The same rows, or an error if a group is NULL on only some lines of a basket.
FROM $basket_sums
WHERE (
    SELECT CASE WHEN count(*) = 0 THEN true ELSE error(concat(
        '[HUI-DATA] ', $name, ' is NULL on some lines of basket ', min(basket)::VARCHAR,
        ' and set on others: fill it in on every line, such as with max(...) OVER (PARTITION BY the basket).')) END
    FROM (SELECT DISTINCT basket FROM $lines WHERE $group IS NOT NULL AND basket IN (SELECT basket FROM $lines WHERE $group IS NULL))
)

-- name: baskets materialized
-- The baskets, numbered. A part is the baskets of one group and partition, and goes by the number of its first.
SELECT *, (row_number() OVER ($order) - 1)::UINTEGER AS basket_id, ($part)::UINTEGER AS part
FROM $basket_sums WHERE @in_time(basket)

-- name: parts
-- One row for each group.
SELECT DISTINCT part FROM $baskets

-- name: extents
-- The run of baskets of each group, or of all the data.
SELECT $groups 0 AS window_slot, coalesce(min(basket_id), 0)::BIGINT AS first_basket, count(*) AS basket_count, coalesce(sum(net), 0)::BIGINT AS total
FROM $baskets GROUP BY ALL

-- name: scopes materialized
-- A scope is a run of baskets that are mined together, with its thresholds.
SELECT extent.*, (row_number() OVER (ORDER BY first_basket ASC, window_slot ASC) - 1)::UINTEGER AS scope,
    $min_units AS min_units, $min_count AS min_count, $min_fraction AS min_fraction
FROM $extents AS extent, $scale

-- name: no_total
-- The error of a share of nothing.
error(concat('[HUI-DATA] min_share needs a net total above zero, but it is ', @utility(total), ': use min_utility or top_k.'))

-- name: scope_parts materialized
-- The parts of each scope.
SELECT scope, part
FROM $scopes JOIN (SELECT part FROM $parts) ON part >= first_basket AND part < first_basket + basket_count
