-- A fingerprint of format 1 can miss a change, so the index itself is compared with the source.
SELECT
    (SELECT decimals FROM _hui_scale) = $decimals
    AND (
        SELECT (count(*), sum($cell))
        FROM (SELECT basket, item, sum(units)::BIGINT AS units FROM _hui_lines GROUP BY basket, item)
    ) IS NOT DISTINCT FROM (
        SELECT (count(*), sum($cell))
        FROM (SELECT basket, unnest(items) AS item_id, unnest(units) AS units FROM $schema.transactions)
        JOIN (SELECT item_id, item FROM $schema.items) USING (item_id)
    )
    AND (SELECT sum($label) FROM $labels WHERE label IS NOT NULL AND item IN (SELECT item FROM $schema.items))
        IS NOT DISTINCT FROM (SELECT sum($label) FROM $schema.items WHERE label IS NOT NULL)
