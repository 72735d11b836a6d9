SELECT line
FROM (
    SELECT 0 AS place, concat('# Utilities are in units of 1e-', decimals, '.') AS line FROM _hui_scale WHERE decimals > 0
    UNION ALL
    SELECT 1, '@CONVERTED_FROM_TEXT' FROM (FROM _hui_names WHERE name IS NOT NULL LIMIT 1)
    UNION ALL
    SELECT 1 + item_id, concat('@ITEM=', number, '=', regexp_replace(name, '[\r\n]', ' ', 'g')) FROM _hui_names WHERE name IS NOT NULL
    UNION ALL
    SELECT
        (1::BIGINT << 33) + row_number() OVER (ORDER BY basket ASC),
        concat_ws(':', string_agg(number, ' ' ORDER BY number ASC), sum(greatest(units, 0)), string_agg(units, ' ' ORDER BY number ASC))
    FROM (SELECT basket, number, sum(units) AS units FROM _hui_lines JOIN _hui_names USING (item) GROUP BY ALL)
    GROUP BY basket
)
ORDER BY place ASC
