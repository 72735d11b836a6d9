-- name: ranked_pairs materialized
-- THUI-Mine's candidate pairs, as ranks.
SELECT scope, least(one.rank, other.rank) AS low, greatest(one.rank, other.rank) AS high
FROM $pairs AS pair JOIN $ranks AS one ON one.item_id = pair.low JOIN $ranks AS other ON other.item_id = pair.high

-- name: all_singles
-- The first level of Two-Phase: every promising item.
SELECT scope, rank, true AS extends FROM $singles JOIN $ranks USING (item_id) WHERE $can_pair

-- name: paired_singles
-- The first level of THUI-Mine: the items of its pairs.
SELECT scope, rank, bool_or(extends) AS extends
FROM (SELECT scope, unnest([low, high]) AS rank, unnest([true, false]) AS extends FROM $ranked_pairs) GROUP BY scope, rank

-- name: first_promising materialized
-- Those items, as sets. A set's key is its prefix's number and its last item, and the empty prefix is number 0.
SELECT scope, rank::BIGINT AS key, rank::BIGINT AS set_id, [rank] AS items, 0::BIGINT AS units, 0::BIGINT AS support, extends FROM $first

-- name: first_occurrences
-- Their lines.
SELECT rank::BIGINT AS key, part, basket_id, bound, units, units AS last_units FROM $lines WHERE EXISTS (FROM $first_promising)

-- name: twu_lines
-- The lines as Two-Phase bounds them.
SELECT rank, part, basket_id, tu AS bound, units FROM $basket_items JOIN $ranks USING (item_id)

-- name: subtree_lines
-- The lines as THUI-Mine bounds them.
SELECT rank, part, basket_id, greatest(least(units, 0) + onwards, 0) AS bound, units FROM $with_remaining

-- name: level
-- What one level hands to the next, as rows of three kinds: its promising sets, their occurrences, and its number of candidates.
-- A set occurs only in the parts of the scopes where it is promising. Sets of one prefix in one basket are a family.
-- There, no itemset that starts with the set earns more than `bound`.
SELECT scope, set_id, items, units, support, extends, NULL::BIGINT AS family, NULL::UINTEGER AS item, NULL::UINTEGER AS part,
    NULL::BIGINT AS bound, NULL::BIGINT AS last_units, NULL::BIGINT AS length, NULL::BIGINT AS generated
FROM $promising
UNION ALL
SELECT NULL, set_id, NULL, units, NULL, extends, (key >> 32) * 4294967296 + basket_id, (key & 4294967295)::UINTEGER, part, bound, last_units, NULL, NULL
FROM (FROM $occurrences WHERE @opaque(key IN (SELECT key FROM $promising)) @seems_large(key))
JOIN (SELECT key, part, set_id, bool_or(extends) AS extends FROM $promising JOIN $scope_parts USING (scope) GROUP BY ALL LIMIT 2147483647) USING (key, part)
$tally

-- name: tally
-- The end of a query: the third kind of row.
UNION ALL BY NAME SELECT scope, (SELECT max(len(items)) + 1 FROM $prefixes) AS length, count(*) AS generated FROM $candidates GROUP BY scope

-- name: previous
-- The level before.
FROM _hui_so_far

-- name: prefixes materialized
-- Its promising sets.
SELECT scope, set_id, items, extends FROM $previous WHERE items IS NOT NULL

-- name: extended materialized
-- One row: the answer of the candidate join.
SELECT _hui_extend(
    $job, (SELECT list({scope: scope, set_id: set_id, items: items, extends: extends::UTINYINT}) FROM $prefixes WHERE len(items) >= $least_length), $is_apriori, $start_time
) AS answer

-- name: with_pairs materialized
-- Its first candidates come straight from the filter.
FROM $candidates UNION ALL SELECT scope, low::BIGINT << 32 | high FROM $ranked_pairs WHERE EXISTS (FROM $prefixes WHERE len(items) = 1)

-- name: affordable materialized
-- One row that is true, or an error if the families beyond the first level hold too many pairs. A rough bound mostly rules that out.
SELECT CASE WHEN sum(least(size * (size - 1) // 2, extending * (size - 1))) > $most + $more_per_line * (SELECT lines FROM $sizes)
    THEN error($message) ELSE true END
FROM (
    SELECT count(*) AS size, count_if(extends)::BIGINT AS extending FROM $previous
    WHERE family >= 4294967296 AND (SELECT count(family) FROM $previous WHERE extends) * (SELECT largest FROM $sizes) > $most
    GROUP BY family
)

-- name: joined_occurrences
-- A set occurs where the two that it was joined from do.
SELECT set_id * 4294967296 + later.item AS key, part, (family & 4294967295)::UINTEGER AS basket_id, bound, units + later.last_units AS units, later.last_units $more
FROM (SELECT set_id, family, item, part, bound, units FROM $earlier WHERE family >= $least_family AND extends AND (FROM $affordable)) AS earlier
JOIN (SELECT family, item, last_units, bound - units AS remaining FROM $previous WHERE family >= $least_family) AS later USING (family)
WHERE earlier.item < later.item AND @in_time(set_id, family)

-- name: bounds materialized
-- Each joined set's local utility in each partition, as the pair of its prefix and its last item.
SELECT part, (key >> 32)::UINTEGER AS low, (key & 4294967295)::UINTEGER AS high, sum(bound)::BIGINT AS twu FROM $joined_occurrences GROUP BY key, part

-- name: within_reach materialized
-- THUI-Mine's candidates that the cumulative filter confirms on that bound. Most fail, and it costs far less than the tighter bounds.
FROM $candidates SEMI JOIN (SELECT scope, low::BIGINT << 32 | high AS key FROM $survivors) USING (scope, key)

-- name: candidate_parts
-- Each candidate with each part of its scope.
SELECT scope, key, part FROM $candidates JOIN $scope_parts USING (scope)

-- name: with_candidates
-- The level before, as far as candidates start with its sets. After the filter, few do.
FROM $previous WHERE @opaque(set_id IN (SELECT key >> 32 FROM $candidates))

-- name: occurrences materialized
-- The occurrences of the candidates. A collision of the hashes only counts a set in vain.
FROM $joined_occurrences WHERE @opaque(hash(key, part) IN (SELECT hash(key, part) FROM $candidate_parts))

-- name: with_remaining materialized
-- THUI-Mine's bounds. Local utility adds to a set's utility the gains of the other candidates of its family. Subtree utility
-- adds no more than what followed its last item on the level before, which saves a sort. A basket whose best case is a loss counts as none.
SELECT key, part, basket_id, units, last_units,
    greatest(units + least(gains - greatest(last_units, 0), remaining), 0) AS bound, greatest(units + gains - greatest(last_units, 0), 0) AS local_utility
FROM (SELECT *, (key >> 32) * 4294967296 + basket_id AS family FROM $occurrences @seems_large(remaining))
JOIN (SELECT (key >> 32) * 4294967296 + basket_id AS family, sum(greatest(last_units, 0))::BIGINT AS gains FROM $occurrences GROUP BY family) USING (family)

-- name: counts materialized
-- Each candidate's sums, once for each partition.
SELECT key, part, count(*) AS support, sum(units)::BIGINT AS units, sum($local)::BIGINT AS local_bound, sum(bound)::BIGINT AS subtree_bound
FROM $occurrences GROUP BY key, part

-- name: totals
-- The candidates that some result may hold, by the sums over their scope's parts. Those that one may start with are extended.
SELECT scope, key, units, support, subtree_bound >= min_units AS extends
FROM (
    SELECT scope, key, sum(units)::BIGINT AS units, sum(support)::BIGINT AS support, sum(local_bound) AS local_bound, sum(subtree_bound) AS subtree_bound
    FROM $candidate_parts LEFT JOIN $counts USING (key, part) GROUP BY scope, key
)
JOIN $scopes USING (scope) WHERE local_bound >= min_units AND support >= $min_count

-- name: promising materialized
-- The same, numbered.
SELECT scope, key, dense_rank() OVER (ORDER BY key ASC) AS set_id, list_append(items, (key & 4294967295)::UINTEGER) AS items, units, support,
    total.extends AND len(prefix.items) + 1 < $max_length AS extends
FROM (SELECT *, key >> 32 AS prefix_id FROM $totals) AS total
JOIN (SELECT scope, set_id AS prefix_id, items FROM $prefixes) AS prefix USING (scope, prefix_id)

-- name: levels materialized
-- Every level. Each is counted before the next is generated.
WITH RECURSIVE _hui_so_far AS (FROM $level UNION ALL FROM ($next_level))
SELECT scope, items, units, support, length, generated FROM _hui_so_far WHERE family IS NULL

-- name: counted
-- The promising sets of two items or more, with item numbers for ranks.
SELECT scope, list_sort(list_transform(items, lambda rank: item_ids[rank]), 'ASC') AS items, units, support
FROM (FROM $levels WHERE len(items) > 1) @join_in_order((SELECT list(item_id ORDER BY rank ASC) AS item_ids FROM $ranks) ON true)

-- name: generated
-- The number of candidates of each length above one.
SELECT scope, length, generated FROM $levels WHERE generated IS NOT NULL
