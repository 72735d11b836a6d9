-- A line is items:total:utilities[:time]. The total is left out, since files disagree on what it sums.
SELECT basket, unnest(items)::BIGINT AS item, unnest(utilities) AS utility, time::BIGINT AS ts
FROM (
    SELECT
        row_number() OVER () AS basket,
        line,
        regexp_extract_all(split_part(line, ':', 1), '\S+') AS items,
        regexp_extract_all(split_part(line, ':', 3), '\S+') AS utilities,
        nullif(trim(split_part(line, ':', 4)), '') AS time
    FROM spmf_text
)
WHERE CASE
    WHEN len(items) = len(utilities) AND len(items) > 0 THEN true
    ELSE error(concat('Transaction ', basket, ' is not items:total:utilities with a utility for each item: ', left(line, 60)))
END
