SELECT item_id, count(*) AS occurrences
FROM _hui_cells
GROUP BY item_id
