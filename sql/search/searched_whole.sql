-- Hand the lines to the compiled search, under the source's own basket keys.
SELECT $udf($job, lines, [{min_units: $min_units, min_count: $min_count}], $required, $started, $dictionary) AS answer, * EXCLUDE (lines)
FROM (
    SELECT list({basket: $basket, item: $item, units: units}) AS lines, coalesce(sum(units), 0)::BIGINT AS total$more
    FROM $lines
    WHERE CASE WHEN source_lines > $most_lines THEN error($too_large) ELSE true END
)
