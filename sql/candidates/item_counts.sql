-- Once for each partition.
SELECT part, item_id, count(*) AS support, sum(units)::BIGINT AS units, sum(worth)::BIGINT AS twu
FROM _hui_cells
GROUP BY part, item_id
