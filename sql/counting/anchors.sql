-- Counting starts from the baskets that hold an itemset's two rarest items, which are few.
-- Its input is _hui_sets (set_id, items) and _hui_asked (set_id, part).
SELECT set_id, size, list_min(rarest) AS low, list_max(rarest) AS high
FROM (
    SELECT set_id, count(*) AS size, min(coalesce(occurrences, 0) << 32 | item_id, 2).list_transform(lambda key: key & 4294967295)::UINTEGER[] AS rarest
    FROM (SELECT set_id, unnest(items) AS item_id FROM _hui_sets) LEFT JOIN _hui_rarities USING (item_id)
    GROUP BY set_id
)
