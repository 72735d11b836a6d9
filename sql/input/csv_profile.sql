{
    ids: $ids,
    numbers: bool_and(regexp_full_match($column, '[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?')),
    dots_may_group: bool_and(regexp_full_match($column, '[-+]?(\d+|[1-9]\d{0,2}\.\d{3})')),
    dotted: min($column) FILTER (contains($column, '.')),
    times: bool_and(regexp_matches($column, '^\d{4}-\d\d-\d\d') AND TRY_CAST($column AS TIMESTAMP) IS NOT NULL) FILTER ($column IS NOT NULL),
    days: bool_and(length($column) = 10),
    clocks: bool_and(regexp_full_match($column, '$time_of_day')),
    zoned: bool_or(regexp_matches($column, ':\d\d(\.\d+)? ?(Z|[-+]\d\d(:?\d\d)?)$$'))
}
