UPDATE $schema._itemsets AS stored SET labels = today.labels, name = array_to_string(today.labels, ' + ')
FROM (
    SELECT itemset_id, list(coalesce(label, item::VARCHAR) ORDER BY item ASC) AS labels
    FROM (SELECT itemset_id, unnest(items) AS item_id FROM $schema._itemsets WHERE $which) JOIN $schema._items USING (item_id)
    GROUP BY itemset_id
) AS today
WHERE stored.itemset_id = today.itemset_id AND stored.labels IS DISTINCT FROM today.labels
