-- Hand the lines to the compiled search under the source's own basket keys.
SELECT
    $udf($job, lines, [{scope: 0::UINTEGER, first: 0, size: 0, min_units: $min_units, min_count: $min_count}], $required, $started, $dictionary) AS answer,
    total, decimals, factor
FROM (
    SELECT
        list({basket: basket::$key_type, item: $item, units: units}) AS lines,
        coalesce(sum(units), 0)::BIGINT AS total,
        $basket_count AS basket_count,
        coalesce(any_value(decimals), 0) AS decimals,
        coalesce(any_value(factor), 1) AS factor
    FROM $lines
    WHERE CASE WHEN source_lines > $most_lines THEN error($too_large) ELSE true END
)
