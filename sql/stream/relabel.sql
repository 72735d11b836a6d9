-- An item that has left the source keeps its last label.
UPDATE $schema._items AS stored SET label = today.label
FROM (SELECT item, label FROM (SELECT DISTINCT item FROM _hui_rows) LEFT JOIN _hui_labels USING (item)) AS today
WHERE stored.item = today.item AND stored.label IS DISTINCT FROM today.label
