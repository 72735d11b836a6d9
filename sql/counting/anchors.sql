-- Counting starts from the baskets that hold an itemset's two rarest items, which are few.
-- Its input is _hui_sets (set_id, items) and _hui_asked (set_id, part).
SELECT set_id, len(members) AS size, list_min(members[:2]) AS low, list_max(members[:2]) AS high, members[3:] AS others
FROM (
    SELECT set_id, list_transform(list_sort(list(coalesce(occurrences, 0) << 32 | item_id), 'ASC'), lambda key: (key & 4294967295)::UINTEGER) AS members
    FROM (SELECT set_id, unnest(items) AS item_id FROM _hui_sets) LEFT JOIN _hui_rarities USING (item_id)
    GROUP BY set_id
)
