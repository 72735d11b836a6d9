-- The rows of _itemsets whose labels are missing or out of date, as they should be.
SELECT itemset_id, items, itemset, today.labels, array_to_string(today.labels, ' + ') AS name
FROM $schema._itemsets AS stored
JOIN (
    SELECT itemset_id, list(coalesce(label, item::VARCHAR) ORDER BY item ASC) AS labels
    FROM (SELECT itemset_id, unnest(items) AS item_id FROM $schema._itemsets WHERE $which) JOIN $schema._items USING (item_id)
    GROUP BY itemset_id
) AS today USING (itemset_id)
WHERE stored.labels IS DISTINCT FROM today.labels
