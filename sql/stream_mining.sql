-- name: new_items
-- Numbers of the stream's own for the items that have none.
INSERT INTO $schema._items
SELECT (SELECT count(*) FROM $schema._items) + row_number() OVER (ORDER BY item ASC), item, NULL
FROM (SELECT DISTINCT item FROM $relation) ANTI JOIN $schema._items USING (item)

-- name: items
-- The items under the stream's own numbers.
SELECT item, item_id FROM $schema._items WHERE $wanted

-- name: is_among
-- A condition: a line has one of these items.
@opaque(item IN (SELECT item FROM $items))

-- name: renumbered
-- The results of one search, under the stream's own numbers.
SELECT scope, list_sort(list_transform(items, lambda id: own_ids[id]), 'ASC') AS items, units, COLUMNS('^(support|expected)$')
FROM $found, (SELECT list(own.item_id ORDER BY searched.item_id ASC) AS own_ids FROM $items AS searched LEFT JOIN $schema._items AS own USING (item))

-- name: uncounted
-- The counts that the candidates need and the stream lacks.
SELECT DISTINCT set_id, part
FROM (SELECT set_id, part, digest, items FROM $candidate_parts JOIN $digests USING (part) JOIN $sets USING (set_id))
ANTI JOIN $schema._counts USING (digest, items)

-- name: new_counts
-- Those counts. One of zero is stored too, so that it is not made again.
INSERT INTO $schema._counts
SELECT digest, items, coalesce(units, 0), coalesce(support, 0), coalesce(twu, 0), member_units
FROM $asked JOIN $sets USING (set_id) JOIN (SELECT part, digest FROM $digests) USING (part)
LEFT JOIN $counts USING (set_id, part)
LEFT JOIN (
    SELECT set_id, part, list_transform(list_sort(list({id: item_id, units: units}), 'ASC'), lambda member: member.units) AS member_units
    FROM $member_units GROUP BY set_id, part
) USING (set_id, part)

-- name: stored_counts
-- The stored counts of the sets.
SELECT set_id, part, stored.* EXCLUDE (digest)
FROM $schema._counts AS stored JOIN $sets USING (items) JOIN (SELECT part, digest FROM $digests) USING (digest)

-- name: guessed_scopes
-- The scopes whose group's newest stored window has k results, with a threshold a little under the last of those.
SELECT scope.* REPLACE (greatest(min_units, ceil($guess::DOUBLE * units)::BIGINT) AS min_units)
FROM $scopes AS scope
JOIN (
    SELECT $groups $units AS units
    FROM (
        SELECT $groups min(utility) AS utility FROM $schema._results
        WHERE window_slot >= (SELECT min(window_slot) - 1 FROM $scopes)
        GROUP BY $groups window_slot HAVING count(*) = $top_k QUALIFY row_number() OVER ($each_group ORDER BY window_slot DESC) = 1
    ), $scale
) AS last ON units > 0 @same_group(scope, last)

-- name: best
-- The k best results of the scopes that have k. A tie for the last place is left to the search, which knows the items' order.
SELECT * EXCLUDE (place)
FROM (SELECT *, rank() OVER (PARTITION BY scope ORDER BY units DESC) AS place FROM $results)
WHERE place <= $top_k QUALIFY count(*) OVER (PARTITION BY scope) = $top_k

-- name: local_thresholds
-- Each partition's, a little under its share of the threshold. Under the utility of a basket or two, nearly every subset of it would be found.
SELECT part, digest, basket_count, stored.floor IS NOT NULL AS is_searched,
    coalesce(stored.floor, least(greatest(ceil($lowered * share), $least_baskets * max_tu::HUGEINT, 1), $beyond)::BIGINT) AS local_threshold
FROM (
    SELECT part, min(share) AS share
    FROM (
        SELECT part, min_units * (sum_tu / greatest(sum(sum_tu) OVER (PARTITION BY scope), 1)) AS share
        FROM (SELECT scope, min_units FROM $scopes) JOIN $scope_parts USING (scope) JOIN $parts USING (part)
    )
    GROUP BY part
)
JOIN $digests USING (part) LEFT JOIN $schema._floors AS stored USING (digest)

-- name: bounded_scopes
-- The windows in which an itemset that is locally high nowhere stays well under the threshold.
SELECT scope, min_units, scope.basket_count, sum(local_threshold - 1) AS unseen_bound
FROM $scopes AS scope JOIN $scope_parts USING (scope) JOIN $local_thresholds USING (part)
GROUP BY ALL HAVING unseen_bound <= min_units * $most_unseen::DOUBLE AND count(*) >= $fewest_parts

-- name: unsearched
-- Their partitions that are new, each as a scope.
SELECT part AS scope, part, digest, part::BIGINT AS first_basket, basket_count, local_threshold AS min_units, 1::BIGINT AS min_count, 0::BIGINT AS min_fraction
FROM $local_thresholds WHERE NOT is_searched AND part IN (SELECT part FROM $scope_parts JOIN $bounded_scopes USING (scope))

-- name: local_bounds
-- The locally high-utility itemsets that may come near a window's threshold. In other partitions they earn under the local one.
SELECT scope, items, min_units, unseen_bound + sum(units - (local_threshold - 1)) AS upper_bound,
    sum(units) >= min_units AND row_number() OVER (PARTITION BY scope ORDER BY sum(units) DESC) <= $top_k AS is_result,
    sum(support) * len(items) AS lines
FROM $schema._leaders JOIN (SELECT digest, part, local_threshold FROM $local_thresholds) USING (digest)
JOIN $scope_parts USING (part) JOIN $bounded_scopes USING (scope)
GROUP BY scope, items, min_units, unseen_bound HAVING upper_bound >= min_units * $near::DOUBLE

-- name: countable_scopes
-- The windows where counting those pays. In dense data the near misses outnumber the results by far, and a search costs less.
SELECT scope FROM $bounded_scopes LEFT JOIN $local_bounds USING (scope)
GROUP BY scope, basket_count HAVING coalesce(sum(lines), 0) <= $most_work * (coalesce(sum(lines) FILTER (is_result), 0) + basket_count)

-- name: counted_results
-- The counted itemsets that reach their window's thresholds.
SELECT scope, items, units, support FROM $totals JOIN $scopes USING (scope) WHERE units >= min_units AND support >= min_count

-- name: scope_digests
-- The digest of each part of the scopes.
SELECT part, digest FROM $digests WHERE part IN (SELECT part FROM $scope_parts SEMI JOIN $scopes USING (scope))

-- name: item_counts
-- THUI-Mine's stored counts of items.
SELECT part, items[1] AS item_id, support, units, twu FROM $schema._counts JOIN $scope_digests USING (digest) WHERE len(items) = 1 AND support > 0

-- name: pair_twus
-- Its stored counts of the pairs that reach this quota in some partition. No other can enter the filter.
SELECT part, low, high, twu, gain AS positive_units
FROM (FROM $schema._pair_twus SEMI JOIN (SELECT DISTINCT low, high FROM $schema._pair_twus WHERE twu >= $quota) USING (low, high))
JOIN $scope_digests USING (digest)

-- name: new_filter
-- The cumulative filter of the windows.
INSERT INTO $schema._filter
SELECT $groups window_slot, low, high, slot, @utility(twu)
FROM $cumulative_filter JOIN $scopes USING (scope) JOIN $ordinals USING (ordinal), $scale

-- name: newest_scopes
-- The windows that share a partition with their group's newest one.
FROM $scopes QUALIFY window_slot > max(window_slot) OVER ($each_group) - $span

-- name: is_older
-- A condition: a scope's window is not the newest.
(scope IN (SELECT scope FROM $scopes WHERE window_slot < (SELECT max(window_slot) FROM $scopes)))

-- name: pair_gains
-- What the confirmed pairs earn in their windows, without losses.
SELECT scope, low, high, min_units, sum(positive_units) AS positive_units
FROM (SELECT scope, low, high, min_units FROM $confirmed JOIN $scopes USING (scope))
JOIN $scope_parts USING (scope) LEFT JOIN $pair_twus USING (part, low, high)
GROUP BY scope, low, high, min_units

-- name: pair_bounds
-- The candidates that may come near the threshold. Each of k members is in k - 1 pairs, which bounds what an itemset earns.
SELECT scope, items, min_units, sum(positive_units) // (len(items) - 1) AS upper_bound
FROM (SELECT *, unnest(items) AS high FROM (SELECT scope, items, unnest(items) AS low FROM $candidates))
JOIN $pair_gains USING (scope, low, high)
GROUP BY scope, items, min_units HAVING upper_bound >= min_units * $near::DOUBLE
