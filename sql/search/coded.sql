SELECT basket_id, part, worth, item_id, units
FROM _hui_keyed JOIN _hui_items USING (item)
