INSERT INTO $schema._items
SELECT (SELECT count(*) FROM $schema._items) + row_number() OVER (ORDER BY item ASC), item, NULL
FROM (SELECT DISTINCT item FROM $relation) ANTI JOIN $schema._items USING (item)
