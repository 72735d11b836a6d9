SELECT
    list(item ORDER BY item_id ASC) AS item_values,
    list(coalesce(label, item::VARCHAR) ORDER BY item_id ASC) AS item_labels
FROM $items
