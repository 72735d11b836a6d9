-- Hand the integers to the compiled search.
SELECT $udf(
    $job,
    lines,
    (SELECT list({scope: scope, first: first_basket, size: basket_count, min_units: min_units, min_count: min_count}) FROM _hui_scopes),
    $required,
    $started,
    $dictionary
) AS answer
FROM (
    SELECT list({basket: basket_id, item: item_id, units: units}) AS lines
    FROM _hui_coded
    WHERE (SELECT CASE WHEN sum(line_count) > $most_lines THEN error($too_large) ELSE true END FROM _hui_items)
)
