-- A part is the baskets of one group and partition. It goes by the number of its first basket.
SELECT *, (row_number() OVER ($order) - 1)::UINTEGER AS basket_id, ($part)::UINTEGER AS part
FROM $relation
WHERE $in_time
