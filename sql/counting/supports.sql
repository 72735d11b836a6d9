SELECT part, item_id, count(*) AS support
FROM _hui_cells
GROUP BY part, item_id
