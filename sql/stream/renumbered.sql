-- From the numbers of one search to the stream's own.
SELECT scope, list_sort(list_transform(items, lambda id: own_ids[id]), 'ASC') AS items, units, support
FROM _hui_found, (
    SELECT list(own.item_id ORDER BY searched.item_id ASC) AS own_ids
    FROM _hui_items AS searched LEFT JOIN $schema._items AS own USING (item)
)
