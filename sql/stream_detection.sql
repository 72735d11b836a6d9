-- name: spellings
-- The collated keys whose spelling has changed. Format 1 may hold several of one key, and only one can take its place.
SELECT min(stored.$key) AS former, fresh.$key AS spelling
FROM (SELECT DISTINCT $key FROM $rows) AS fresh
JOIN (SELECT DISTINCT $key FROM $table) AS stored ON stored.$key$collate = fresh.$key$collate
GROUP BY fresh.$key HAVING NOT bool_or(encode(stored.$key::VARCHAR) = encode(fresh.$key::VARCHAR))

-- name: respelled
-- Rows for _itemsets, which get their labels later, and where each member stood before.
SELECT itemset_id, items, list(item ORDER BY item ASC) AS itemset, NULL::VARCHAR[] AS labels, NULL::VARCHAR AS name, list(place ORDER BY item ASC) AS places
FROM (
    SELECT itemset_id, items, place, spelling, coalesce(spelling, member) AS item
    FROM (SELECT itemset_id, items, unnest(itemset) AS member, generate_subscripts(itemset, 1) AS place FROM $schema._itemsets)
    LEFT JOIN $spellings ON member = former
)
GROUP BY itemset_id, items HAVING count(spelling) > 0

-- name: convert_signatures
-- A window whose lines have the signature of format 1 that is stored gets one of format 2 instead.
UPDATE $schema._extents AS stored SET signature = fresh.signature
FROM (
    SELECT *, @utility(total) AS total_utility
    FROM (
        SELECT $groups window_slot, hash(sum(old_digest)) AS old_signature, $signature AS signature, sum(basket_count) AS basket_count, sum(net)::BIGINT AS total
        FROM (
            SELECT $groups basket_count, net, hash(old_fingerprint, basket_count, decimals) AS old_digest, $digest AS digest,
                unnest(range(slot - $span + 1, slot + 1)) AS window_slot
            FROM (
                SELECT $groups slot, count(*) AS basket_count, sum(net) AS net, sum(old_fingerprint) AS old_fingerprint, sum(fingerprint) AS fingerprint
                FROM $slotted GROUP BY $groups slot
            ), $scale
        )
        GROUP BY $groups window_slot
    ), $scale
) AS fresh
WHERE stored.window_slot = fresh.window_slot @same_group(fresh, stored) AND stored.signature = fresh.old_signature
    AND stored.basket_count = fresh.basket_count AND stored.total_utility = fresh.total_utility AND $trusted

-- name: blocks
-- The lines by their own time, which needs no look at their baskets.
SELECT @block(ts) AS block, count(*) AS line_count, sum($row_digest) AS fingerprint FROM $rows GROUP BY ALL

-- name: must_group_all
-- One row: has the scale changed, or has some line no time, so that it may belong to a basket of any block?
SELECT count(*) > count(block) OR (SELECT decimals FROM $scale) <> $decimals FROM (FROM $blocks UNION ALL FROM $schema._blocks)

-- name: changed_blocks
-- The blocks that differ from the stored ones.
SELECT block, bool_or(has_lines) AS has_lines
FROM (SELECT *, true AS has_lines FROM $blocks UNION ALL SELECT *, false FROM $schema._blocks)
GROUP BY block HAVING count(*) = 1 OR min((line_count, fingerprint)) <> max((line_count, fingerprint))

-- name: affected_blocks
-- One row: the first and the last block in which a basket may begin that has a changed line, or had one.
SELECT min(first), max(last)
FROM (
    SELECT min(@block(ts)) AS first, max(@block(ts)) AS last FROM $rows WHERE basket IN (FROM $baskets)
    UNION ALL
    -- A purged block counts only if its baskets went on after it.
    SELECT block + (block NOT IN (SELECT block FROM $blocks))::INTEGER, last_block
    FROM $schema._pieces AS piece ASOF JOIN (SELECT block AS changed FROM $changed_blocks) ON piece.block <= changed
    WHERE changed <= last_block
)
WHERE first <= last

-- name: new_pieces
-- The sums of the baskets that have been grouped.
INSERT INTO $schema._pieces
SELECT $groups slot, @block(ts), max(@block(last_line_ts)), count(*), sum(net), sum(tu), max(tu), min(ts), max(ts), sum(fingerprint)
FROM $baskets GROUP BY ALL

-- name: parts
-- One row for each group and partition that has baskets, from the stored sums.
SELECT *, (sum(basket_count) OVER (ORDER BY $order ROWS UNBOUNDED PRECEDING) - basket_count)::UINTEGER AS part
FROM (
    SELECT $groups slot, sum(basket_count)::BIGINT AS basket_count, sum(net) AS net, sum(worth) AS sum_tu, max(richest) AS max_tu,
        min(first_ts) AS first_ts, max(last_ts) AS last_ts, sum(fingerprint) AS fingerprint, min(block) AS first_block, max(block) AS last_block
    FROM $schema._pieces GROUP BY ALL
)

-- name: part_baskets
-- The baskets of some parts, numbered.
SELECT @groups_of(basket) basket, tu, part, (part + row_number() OVER (PARTITION BY part) - 1)::UINTEGER AS basket_id
FROM $baskets AS basket JOIN (FROM $parts WHERE part IN ($wanted)) AS home ON basket.slot = home.slot @same_group(basket, home)

-- name: digests
-- The parts, each with a digest of its lines.
SELECT *, $digest AS digest FROM $parts, (SELECT decimals FROM $scale)

-- name: signed_windows
-- Every window that has baskets, with a signature of its lines.
SELECT scope.*, signature, @utility(total) AS total_utility
FROM $scopes AS scope
JOIN (SELECT scope, $signature AS signature FROM $scope_parts JOIN $digests USING (part) GROUP BY scope) USING (scope), $scale

-- name: purged_baskets
-- A row for each group whose first baskets are all gone.
SELECT 1 FROM $schema._landmarks AS old LEFT JOIN $baskets AS fresh ON old.basket = fresh.basket::VARCHAR $collate @same_group(old, fresh)
GROUP BY @groups_of(old) () HAVING count(*) > 0 AND count(part) = 0

-- name: purged_partition
-- A row if the oldest partition from this slot on is gone.
FROM (SELECT min(slot) AS slot FROM $schema._landmarks WHERE slot >= $slot) ANTI JOIN $parts USING (slot) WHERE slot IS NOT NULL

-- name: changed_windows
-- The windows that differ from the stored ones. One that has lost all its baskets has no scope.
SELECT $either_groups coalesce(fresh.window_slot, stored.window_slot) AS window_slot, scope
FROM $signed_windows AS fresh FULL JOIN $schema._extents AS stored ON fresh.window_slot = stored.window_slot @same_group(fresh, stored)
WHERE coalesce(fresh.window_slot, stored.window_slot) >= $first_slot AND ($rebuild OR fresh.signature IS DISTINCT FROM stored.signature)
