INSERT INTO $schema.items
SELECT item, frequency, $utility, $twu, row_number() OVER (ORDER BY twu_units ASC, item_id ASC) - 1, item_id, $label, units, twu_units
FROM (
    SELECT item_id, count(*) AS frequency, sum(units)::BIGINT AS units, sum(worth)::BIGINT AS twu_units
    FROM (SELECT unnest(items) AS item_id, unnest(units) AS units, worth FROM $schema.transactions)
    GROUP BY item_id
)
JOIN _hui_numbers USING (item_id) $labels, _hui_scale
ORDER BY item_id ASC
