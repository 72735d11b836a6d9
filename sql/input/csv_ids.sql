{
    integers: coalesce(bool_and(TRY_CAST($column AS BIGINT)::VARCHAR IS NOT DISTINCT FROM $column), true),
    rounded: min($column) FILTER (regexp_full_match($column, '\d[.,]\d+E\+[1-9]\d'))
}
