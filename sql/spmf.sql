-- name: read
-- One row for each item of a line items:total:utilities[:time]. Files disagree on what the total sums, so it is left out.
SELECT basket, unnest(items)::BIGINT AS item, unnest(utilities) AS utility, time::BIGINT AS ts
FROM (
    SELECT row_number() OVER () AS basket, line,
        regexp_extract_all(split_part(line, ':', 1), '\S+') AS items,
        regexp_extract_all(split_part(line, ':', 3), '\S+') AS utilities,
        nullif(trim(split_part(line, ':', 4)), '') AS time
    FROM spmf_text
)
WHERE CASE WHEN len(items) = len(utilities) AND len(items) > 0 THEN true
    ELSE error(concat('Transaction ', basket, ' is not items:total:utilities with a utility for each item: ', left(line, 60))) END

-- name: names materialized
-- Each item with its number in the file. SPMF's are positive 32-bit integers: any others are numbered, and keep their text as a name.
SELECT item, item_id,
    CASE WHEN as_they_are THEN TRY_CAST(item::VARCHAR AS BIGINT) ELSE item_id END AS number,
    coalesce(label, CASE WHEN NOT as_they_are OR count(label) OVER () > 0 THEN item::VARCHAR END) AS name
FROM (SELECT *, bool_and(regexp_full_match(item::VARCHAR, '[1-9]\d{0,8}')) OVER () AS as_they_are FROM $labelled_items)

-- name: basket_items materialized
-- One row for each item of each basket, with the sum of the basket's absolute utilities.
SELECT basket, number, sum(units) AS units, sum(abs(sum(units))) OVER (PARTITION BY basket) AS magnitude
FROM $lines JOIN $names USING (item) GROUP BY basket, number

-- name: write
-- The lines of the file, to be sorted by place. SPMF looks for names only if the very first line announces them.
SELECT 0 AS place, '@CONVERTED_FROM_TEXT' AS line FROM (FROM $names WHERE name IS NOT NULL LIMIT 1)
UNION ALL SELECT item_id, concat('@ITEM=', number, '=', regexp_replace(name, '[\r\n]', ' ', 'g')) FROM $names WHERE name IS NOT NULL
UNION ALL SELECT 1::BIGINT << 33, concat('# Utilities are in units of 1e-', decimals, '.') FROM $scale WHERE decimals > 0
UNION ALL SELECT (1::BIGINT << 33) + row_number() OVER (ORDER BY basket ASC),
    concat_ws(':', string_agg(number, ' ' ORDER BY number ASC), sum(greatest(units, 0)), string_agg(units, ' ' ORDER BY number ASC))
FROM $basket_items GROUP BY basket
UNION ALL
-- The largest sum that a miner forms is that of all the baskets with one item.
SELECT NULL, error(concat('SPMF adds in 32 bits, but the baskets of one item come to ', max(magnitude), ' units, more than 2147483647: ',
    'use a coarser utility, such as round(utility) or round(utility / 1000).'))
FROM (SELECT sum(magnitude) AS magnitude FROM $basket_items GROUP BY number)
HAVING max(magnitude) > 2147483647
