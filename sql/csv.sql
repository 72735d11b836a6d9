-- name: quotes
-- One row: does any file have quotes as text, and does any other use them to enclose a cell?
SELECT bool_or(as_text), bool_or(quoted AND NOT as_text)
FROM (
    SELECT bool_or(regexp_matches(line, $quote_as_text)) AS as_text, bool_or(regexp_matches(line, '(^|\t)"')) AS quoted
    FROM $lines GROUP BY filename
)

-- name: copy
-- Some fields of every row, and what tells a row of data from a title, an empty row or one too long.
COPY (
    SELECT $columns $header_at AS header_at,
        CASE WHEN ascii(field0) BETWEEN 33 AND 126 THEN true ELSE regexp_matches(concat($fields), '[^\s\pZ]') END AS is_filled,
        CASE WHEN coalesce($spare) IS NOT NULL THEN regexp_replace(concat_ws(' ', $spare), '^[\s\pZ]+|[\s\pZ]+$', '', 'g') END AS extra
    FROM $scan
) TO $target (FORMAT parquet)

-- name: copied_rows
-- The rows of data among those.
FROM read_parquet([$files], union_by_name = true, hive_partitioning = false, file_row_number = true)
WHERE is_filled AND file_row_number > header_at

-- name: tidy
-- A cell without what no one sees: spaces around it, kinds of space or line end, Unicode forms.
CASE
    -- The first two cases only save time. In the second, no character is a space or has another form.
    WHEN strlen($column) = length($column) AND ascii($column) > 32
        AND NOT (suffix($column, ' ') OR suffix($column, chr(9)) OR contains($column, chr(13))) THEN $column
    WHEN regexp_full_match($column, '( ?[!-~\x{A1}-\x{2FF}\x{400}-\x{482}\x{4E00}-\x{9FFF}])+') AND ascii($column) > 32 THEN $column
    WHEN regexp_matches($column, '[^\pZ\t]') THEN trim(regexp_replace(regexp_replace(nfc_normalize($column), '\pZ', ' ', 'g'), '\r\n?', chr(10), 'g'), ' ' || chr(9))
END

-- name: id_facts
-- An aggregate: are the cells integers as written, and has a spreadsheet rounded one?
{
    -- A cast that fails is slow, so the pattern goes first.
    integers: coalesce(bool_and(CASE WHEN regexp_full_match($column, '0|-?[1-9]\d*')
        THEN TRY_CAST($column AS BIGINT) IS NOT NULL ELSE $column IS NULL END), true),
    rounded: min($column) FILTER (regexp_full_match($column, '\d[.,]\d+E\+[1-9]\d'))
}

-- name: profile
-- An aggregate: the types that fit every cell of a column.
{
    ids: $ids,
    numbers: bool_and(regexp_full_match($column, '[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?')),
    dots_may_group: bool_and(regexp_full_match($column, '[-+]?(\d+|[1-9]\d{0,2}\.\d{3})')),
    dotted: min($column) FILTER (contains($column, '.')),
    times: bool_and(CASE WHEN regexp_matches($column, '^\d{4}-\d\d-\d\d') THEN TRY_CAST($column AS TIMESTAMP) IS NOT NULL ELSE false END) FILTER ($column IS NOT NULL),
    days: bool_and(length($column) = 10),
    clocks: bool_and(regexp_full_match($column, '$time_of_day')),
    zoned: bool_or(regexp_matches($column, ':\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)$'))
}

-- name: profiles
-- One row of profiles, from one pass over the file. Each distinct value of a column is judged once.
SELECT $profiles FROM (SELECT $tidied FROM (SELECT $columns FROM $relation GROUP BY GROUPING SETS ($columns)))

-- name: integer
-- A cell as an integer, checked again: a prepared statement outlives the look at the file that chose this type.
CASE WHEN TRY_CAST($column AS BIGINT)::VARCHAR = $column THEN $column::BIGINT
    WHEN TRY_CAST($tidy AS BIGINT)::VARCHAR IS NOT DISTINCT FROM $tidy THEN $tidy::BIGINT
    ELSE error('The CSV file has changed since this query was prepared: prepare it again.') END
