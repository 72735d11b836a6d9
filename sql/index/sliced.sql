-- Lists cannot spill, so they are built for one slice of the baskets at a time. A sort can.
SELECT (hash(basket) % $slices)::UINTEGER AS slice, basket, item_id, units
FROM _hui_lines JOIN _hui_numbers USING (item)
$order
