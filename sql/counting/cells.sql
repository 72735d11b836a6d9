-- One row for each item of each basket.
SELECT part, basket_id, item_id, any_value(worth) AS worth, sum(units)::BIGINT AS units
FROM _hui_coded
WHERE $wanted
GROUP BY part, basket_id, item_id
