-- Counting starts from the baskets that hold an itemset's two rarest items, which are few.
-- Its input is _hui_sets (set_id, items) and _hui_asked (set_id, part).
SELECT
    set_id, len(members) AS size, list_min(members[:2]) AS low, list_max(members[:2]) AS high, members[3:] AS others,
    bits, members[3:len(members) - bit_count(bits)] AS bitless
FROM (
    SELECT
        set_id,
        list_transform(list_sort(list(coalesce(commonness, 0) << 32 | item_id), 'ASC'), lambda key: (key & 4294967295)::UINTEGER) AS members,
        coalesce(bit_or(bit), 0) AS bits
    FROM (SELECT set_id, unnest(items) AS item_id FROM _hui_sets) LEFT JOIN _hui_rarities USING (item_id)
    GROUP BY set_id
)
