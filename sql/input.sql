-- name: started materialized
-- One row: when the query began.
SELECT $now AS started

-- name: in_time
-- A condition that fails the query after its timeout. One row in 256 looks at the clock.
CASE WHEN hash($row) % 256 > 0 THEN true WHEN $now - (FROM $started) > $timeout THEN error($message) ELSE true END

-- name: rows
-- The source's rows, under the names of their roles.
FROM ($query) WHERE $conditions

-- name: split_items
-- The items that a text joins, without the spaces around them. pandas and JSON write a list as ['a', 'b'].
list_filter(list_transform(coalesce(
    CASE WHEN $separator = ',' AND regexp_full_match($text::VARCHAR, '\[([''"].*[''"])?\]') THEN TRY_CAST($text::VARCHAR AS VARCHAR[]) END,
    string_split($text::VARCHAR, $separator)
), lambda _hui_cell: $tidy), lambda _hui_cell: _hui_cell IS NOT NULL)

-- name: label_uses
-- How often each item has each label.
SELECT item, $label::VARCHAR AS label, count(*) AS uses FROM $rows GROUP BY ALL

-- name: catalogue materialized
-- Every item of the source with its most frequent label. Of equally frequent ones, the first in order.
SELECT item, arg_min(label, (-uses, label)) FILTER (label IS NOT NULL) AS label
FROM $label_uses GROUP BY item

-- name: named_items
-- For each name, the item that equals it or else the items with that label, or one NULL.
WITH given AS (SELECT unnest($names) AS name, unnest($values) AS value)
SELECT item
FROM given LEFT JOIN (
    SELECT *, count(*) OVER (PARTITION BY name, is_label) AS matches
    FROM (
        SELECT name, item, false AS is_label FROM given JOIN $catalogue ON $is_item
        UNION ALL SELECT name, item, true FROM given JOIN $catalogue ON label = name
    )
    QUALIFY is_label = min(is_label) OVER (PARTITION BY name)
) USING (name)
WHERE CASE WHEN $is_ambiguous THEN error(concat($message, '''', name, ''', which names ', matches, ' items: give the id of one.')) ELSE true END

-- name: included_rows
-- The rows of the items that are not excluded.
FROM $rows WHERE NOT $is_excluded

-- name: counts
-- One row: what the checks and the scale need to know of the rows.
SELECT count(*) AS source_lines, count(basket) AS baskets, count(item) AS items, count(utility) AS utilities,
    sum(abs(utility::DOUBLE)) AS magnitude, $largest AS largest, $key_bytes AS key_bytes
FROM $rows

-- name: profile
-- One row, or an error if the rows cannot be mined exactly. All utilities together, at all levels, must stay under 2^62, about 4.61e18.
FROM (SELECT * REPLACE (magnitude * $copies AS magnitude) FROM $counts)
WHERE CASE WHEN least(baskets, items, utilities) < source_lines OR magnitude > 4.61e18 / $factor
    THEN error('[HUI-DATA] ' || _hui_refusal($roles, source_lines, baskets, items, utilities, largest)) ELSE true END

-- name: known_scale materialized
-- One row: the decimals are those of the type.
SELECT $decimals AS decimals, $factor AS factor, source_lines, key_bytes FROM $profile

-- name: decimals_in_use
-- A query for the fewest decimals that hold every utility.
SELECT coalesce(max(length(rtrim(split_part($text, '.', 2), '0'))), 0)
FROM (SELECT DISTINCT utility FROM $rows WHERE utility <> 0 AND isfinite(utility::DOUBLE))

-- name: scale materialized
-- One row: the decimals that make the utilities integers.
SELECT least(needed, fitting)::INTEGER AS decimals, pow(10, decimals) AS factor, source_lines, key_bytes
FROM (
    SELECT source_lines, key_bytes,
        greatest(($decimals_in_use), $least_decimals) AS needed,
        CASE WHEN magnitude BETWEEN 1e-280 AND 1e300 THEN floor(log10(4.61e18 / magnitude)) ELSE 300 END AS fitting
    FROM $profile
)
WHERE CASE WHEN needed > fitting AND NOT $may_round THEN error($too_wide) ELSE true END

-- name: units
-- A utility as an integer. A double holds 15 digits for certain, so longer numbers are scaled as text.
CASE WHEN abs(utility::DOUBLE) * factor < 1e15 THEN round(utility::DOUBLE * factor)::BIGINT
    ELSE (split_part($text, '.', 1) || rpad(split_part($text, '.', 2), decimals, '0'))::BIGINT END

-- name: known_units
-- The same, where the text has all the decimals.
CASE WHEN abs(utility::DOUBLE) * $factor < 1e15 THEN (utility::DOUBLE * $factor)::BIGINT ELSE replace(utility::VARCHAR, '.', '')::BIGINT END

-- name: lines
-- The rows, with each utility as a whole number of units.
SELECT *, $units AS units FROM $rows, $scale WHERE $wanted
