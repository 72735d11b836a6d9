(
    SELECT coalesce(max(length(rtrim(split_part($text, '.', 2), '0'))), 0)
    FROM (SELECT DISTINCT utility FROM _hui_rows WHERE utility <> 0 AND isfinite(utility::DOUBLE))
)
