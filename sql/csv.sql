-- name: quotes
-- One row: does any file have quotes as text, and does any other use them to enclose a cell?
SELECT bool_or(as_text), bool_or(quoted AND NOT as_text)
FROM (
    SELECT bool_or(regexp_matches(line, $quote_as_text)) AS as_text, bool_or(regexp_matches(line, '(^|\t)"')) AS quoted
    FROM $lines GROUP BY filename
)

-- name: tidy
-- A cell without what no one sees: spaces around it, kinds of space or line end, Unicode forms.
nullif(CASE
    WHEN regexp_full_match($column, '[!-~]([ -~]*[!-~])?') THEN $column
    ELSE trim(regexp_replace(regexp_replace(nfc_normalize($column), '\pZ', ' ', 'g'), '\r\n?', chr(10), 'g'), ' ' || chr(9))
END, '')

-- name: id_facts
-- An aggregate: are the cells integers as written, and has a spreadsheet rounded one?
{
    integers: coalesce(bool_and(TRY_CAST($column AS BIGINT)::VARCHAR IS NOT DISTINCT FROM $column), true),
    rounded: min($column) FILTER (regexp_full_match($column, '\d[.,]\d+E\+[1-9]\d'))
}

-- name: profile
-- An aggregate: the types that fit every cell of a column.
{
    ids: $ids,
    numbers: bool_and(regexp_full_match($column, '[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?')),
    dots_may_group: bool_and(regexp_full_match($column, '[-+]?(\d+|[1-9]\d{0,2}\.\d{3})')),
    dotted: min($column) FILTER (contains($column, '.')),
    times: bool_and(regexp_matches($column, '^\d{4}-\d\d-\d\d') AND TRY_CAST($column AS TIMESTAMP) IS NOT NULL) FILTER ($column IS NOT NULL),
    days: bool_and(length($column) = 10),
    clocks: bool_and(regexp_full_match($column, '$time_of_day')),
    zoned: bool_or(regexp_matches($column, ':\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)$'))
}

-- name: integer
-- A cell as an integer, checked again: a prepared statement outlives the look at the file that chose this type.
CASE WHEN $column IS NULL OR TRY_CAST($column AS BIGINT)::VARCHAR = $column THEN $column::BIGINT
    ELSE error('The CSV file has changed since this query was prepared: prepare it again.') END
