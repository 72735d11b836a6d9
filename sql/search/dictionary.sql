SELECT list(item ORDER BY item_id ASC) AS item_values
FROM _hui_items
