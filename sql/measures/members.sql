-- An item that never occurs is number 0, which no basket holds.
SELECT set_id, place, member, item, coalesce(item_id, 0)::UINTEGER AS item_id
FROM (SELECT set_id, unnest(itemset) AS member, unnest(range(len(itemset))) AS place FROM _hui_given)
LEFT JOIN _hui_items ON $member_is_item
