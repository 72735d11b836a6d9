-- Number the items in order, from 1. An item is hopeless if its TWU, the worth of all its
-- baskets, is under every threshold.
SELECT item, count(*) AS line_count, (row_number() OVER (ORDER BY item ASC))::UINTEGER AS item_id
FROM _hui_keyed
GROUP BY item
HAVING $hopeful
