-- The numbers of the items in a list. One that is hopeless or never occurs is 0.
SELECT coalesce(list(DISTINCT coalesce(item_id, 0)), [])::UINTEGER[] AS required
FROM ($items) LEFT JOIN _hui_items USING (item)
