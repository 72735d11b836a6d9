INSERT INTO $schema.transactions
SELECT basket, list(item_id), list(units), sum(greatest(units, 0))
FROM (SELECT basket, item_id, sum(units)::BIGINT AS units FROM _hui_sliced WHERE slice = $slice GROUP BY ALL)
GROUP BY basket
