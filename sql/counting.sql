-- name: sets materialized
-- The distinct candidates, numbered.
SELECT row_number() OVER () AS set_id, items FROM (SELECT DISTINCT items FROM $candidates)

-- name: candidate_parts materialized
-- Each candidate with each part of its scope.
SELECT scope, set_id, part
FROM (SELECT scope, items FROM $candidates) JOIN $sets USING (items) JOIN $scope_parts USING (scope)

-- name: asked
-- The counts to make.
SELECT DISTINCT set_id, part FROM $candidate_parts

-- name: is_in_sets
-- A condition: some set has this item.
@opaque(item_id IN (SELECT unnest(items) FROM $sets))

-- name: basket_items materialized
-- One row for each item of each basket.
SELECT part, basket_id, item_id, any_value(tu) AS tu, sum(units)::BIGINT AS units
FROM $numbered_lines GROUP BY part, basket_id, item_id

-- name: item_ranks materialized
-- The items by support. Each of the commonest gets a bit, which shows without a look-up whether a basket holds it.
SELECT item_id, 2147483647 - place AS commonness, CASE WHEN place < 63 THEN 1::BIGINT << place ELSE 0 END AS bit
FROM (SELECT item_id, row_number() OVER (ORDER BY count(*) DESC) - 1 AS place FROM $basket_items GROUP BY item_id)

-- name: anchors materialized
-- Each set with its anchors: its two rarest items. Counting starts from the few baskets that hold both.
SELECT set_id, len(members) AS size, list_min(members[:2]) AS low, list_max(members[:2]) AS high, members[3:] AS others,
    bits, members[3:len(members) - bit_count(bits)] AS bitless
FROM (
    SELECT set_id, coalesce(bit_or(bit), 0) AS bits,
        list_transform(list_sort(list(coalesce(commonness, 0) << 32 | item_id), 'ASC'), lambda key: (key & 4294967295)::UINTEGER) AS members
    FROM (SELECT set_id, unnest(items) AS item_id FROM $sets) LEFT JOIN $item_ranks USING (item_id)
    GROUP BY set_id
)

-- name: wanted materialized
-- The counts to make, each with its anchors and the look-ups that a basket takes.
SELECT set_id, size, part, low, high, bits, len(bitless) AS lookups FROM $asked JOIN $anchors USING (set_id)

-- name: anchor_pairs
-- Every occurrence of a set's two anchors in one basket.
SELECT lows.part, basket_id, lows.tu, lows.item_id AS low, highs.item_id AS high, lows.units AS low_units, highs.units AS high_units $more
FROM (FROM $lows WHERE @opaque((part::BIGINT << 31 | item_id) IN (SELECT part::BIGINT << 31 | low FROM $wanted WHERE size >= $least_size))) AS lows
JOIN (FROM $basket_items WHERE @opaque((part::BIGINT << 31 | item_id) IN (SELECT part::BIGINT << 31 | high FROM $wanted WHERE size >= $least_size))) AS highs
    USING (basket_id)
WHERE lows.item_id < highs.item_id
    AND @opaque((lows.item_id::BIGINT << 31 | highs.item_id) IN (SELECT low::BIGINT << 31 | high FROM $wanted WHERE size >= $least_size))

-- name: affordable materialized
-- The counts to make, or an error before the work starts if it would look up too many items.
FROM $wanted
WHERE (
    SELECT CASE WHEN sum(baskets * members) > $most_lookups THEN error($message) ELSE true END
    FROM (SELECT part, low, high, count(*) AS baskets FROM $anchor_pairs GROUP BY ALL)
    JOIN (SELECT part, low, high, sum(size - 1) AS members FROM $wanted WHERE size > 2 GROUP BY ALL) USING (part, low, high)
)

-- name: with_bits
-- The items of the baskets, each with the bits of all that its basket holds.
SELECT own.*, coalesce(held, 0) AS held
FROM $basket_items AS own LEFT JOIN (
    SELECT basket_id, bit_or(bit) AS held FROM $basket_items JOIN (FROM $item_ranks WHERE bit > 0) USING (item_id) GROUP BY basket_id
) USING (basket_id)

-- name: possible_matches materialized
-- The baskets that hold a set's anchors and its items with a bit, and so may hold all of it.
SELECT set_id, size, lookups, part, basket_id, tu, low_units, high_units
FROM (FROM $anchor_pairs UNION ALL SELECT part, basket_id, tu, item_id, item_id, units, 0, -1 FROM $basket_items) AS hit
JOIN $affordable USING (part, low, high)
WHERE bits & held = bits AND @in_time(set_id, hit.basket_id)
@seems_large(set_id, size, lookups)

-- name: confirmed materialized
-- Those that also hold the items without a bit. Unnesting after the join keeps DuckDB from joining whole baskets first.
SELECT set_id, any_value(size), any_value(lookups), any_value(hit.part), hit.basket_id, any_value(hit.tu), any_value(low_units), any_value(high_units)
FROM (
    SELECT hit.*, unnest(bitless) AS item_id
    FROM $possible_matches AS hit JOIN (SELECT set_id, bitless FROM $anchors) USING (set_id) WHERE lookups > 0
) AS hit
JOIN $basket_items AS own ON (hit.basket_id::BIGINT << 31 | hit.item_id) = (own.basket_id::BIGINT << 31 | own.item_id)
WHERE @in_time(set_id, hit.basket_id)
GROUP BY set_id, hit.basket_id HAVING count(*) = any_value(lookups)

-- name: matches
-- The baskets that hold each set, and what its anchors earn there.
FROM $possible_matches WHERE lookups = 0 UNION ALL FROM $confirmed

-- name: other_members
-- What each of its other members earns there.
SELECT set_id, hit.part, hit.basket_id, hit.item_id, own.units
FROM (
    SELECT set_id, part, basket_id, unnest(others) AS item_id
    FROM $matches JOIN (SELECT set_id, others FROM $anchors) USING (set_id) WHERE size > 2
) AS hit
JOIN $basket_items AS own ON (hit.basket_id::BIGINT << 31 | hit.item_id) = (own.basket_id::BIGINT << 31 | own.item_id)
WHERE @in_time(set_id, hit.basket_id)

-- name: other_units
-- The same, for each part.
SELECT set_id, part, item_id, sum(units)::BIGINT AS units FROM $other_members GROUP BY set_id, part, item_id

-- name: anchor_counts
-- Each set's support and TWU in each part, and what its anchors earn.
SELECT set_id, part, count(*) AS support, sum(tu)::BIGINT AS twu, sum(low_units)::BIGINT AS low_units, sum(high_units)::BIGINT AS high_units
FROM $matches GROUP BY set_id, part

-- name: counts
-- Each set's support, utility and TWU in each part where it occurs.
SELECT set_id, part, support, low_units + high_units + coalesce(others, 0) AS units, twu
FROM $anchor_counts LEFT JOIN (SELECT set_id, part, sum(units)::BIGINT AS others FROM $other_units GROUP BY set_id, part) USING (set_id, part)

-- name: member_units
-- What each member earns in the baskets that hold its whole set.
SELECT set_id, part, unnest([low, high][:size]) AS item_id, unnest([low_units, high_units][:size]) AS units
FROM $anchor_counts JOIN $anchors USING (set_id)
UNION ALL FROM $other_units

-- name: totals
-- Each candidate's count in its scope: the sum over the parts, each counted once however many scopes share it.
SELECT scope, items, units, support, twu
FROM (
    SELECT scope, set_id, coalesce(sum(units), 0)::BIGINT AS units, coalesce(sum(support), 0)::BIGINT AS support, coalesce(sum(twu), 0)::BIGINT AS twu
    FROM $candidate_parts LEFT JOIN $counts USING (set_id, part) GROUP BY scope, set_id
)
JOIN $sets USING (set_id)
