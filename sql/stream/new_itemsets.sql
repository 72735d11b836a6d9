INSERT INTO $schema._itemsets
SELECT (SELECT count(*) FROM $schema._itemsets) + row_number() OVER (ORDER BY itemset ASC), items, itemset, NULL, NULL
FROM (
    SELECT items, list_sort(list(item), 'ASC') AS itemset
    FROM (SELECT items, unnest(items) AS item_id FROM (SELECT DISTINCT items FROM _hui_mined) ANTI JOIN $schema._itemsets USING (items))
    JOIN $schema._items USING (item_id)
    GROUP BY items
)
