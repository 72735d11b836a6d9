-- name: item_counts materialized
-- Each item's support, utility and TWU, once for each partition.
SELECT part, item_id, count(*) AS support, sum(units)::BIGINT AS units, sum(tu)::BIGINT AS twu
FROM $basket_items GROUP BY part, item_id

-- name: singles materialized
-- The items whose TWU reaches their scope's threshold. No other can be in a result.
SELECT scope, item_id, [item_id] AS items, sum(units)::BIGINT AS units, sum(support)::BIGINT AS support, sum(twu)::BIGINT AS twu
FROM $item_counts JOIN $scope_parts USING (part) JOIN $scopes USING (scope)
GROUP BY scope, item_id, min_units HAVING sum(twu) >= min_units

-- name: promising materialized
-- Those items in their baskets.
FROM $basket_items WHERE @opaque((part::BIGINT << 31 | item_id) IN (SELECT part::BIGINT << 31 | item_id FROM $singles JOIN $scope_parts USING (scope)))

-- name: ranks materialized
-- One order of the items for all scopes: by rising TWU over mean utility. Rare items have few baskets, and dear ones leave little after them.
SELECT item_id, (row_number() OVER (ORDER BY sum(twu) * (sum(support) / greatest(sum(units), 1)) ASC, item_id ASC))::UINTEGER AS rank FROM $singles GROUP BY item_id

-- name: with_remaining materialized
-- Each line with the gains of its basket from its item on, in that order.
SELECT part, basket_id, item_id, rank, units, (sum(greatest(units, 0)) OVER (PARTITION BY basket_id ORDER BY rank DESC ROWS UNBOUNDED PRECEDING))::BIGINT AS onwards
FROM (FROM $promising WHERE $can_pair @seems_large(units)) JOIN $ranks USING (item_id)

-- name: sizes materialized
-- One row: the numbers of lines and of pairs in the baskets, and the most lines in one.
SELECT sum(size) AS lines, sum(size * (size - 1) // 2) AS pairs, max(size) AS largest
FROM (SELECT count(*) AS size FROM $basket_items GROUP BY basket_id)

-- name: few_pairs materialized
-- One row that is true, or an error if those pairs are too many to count.
SELECT CASE WHEN pairs > $most_pairs + 50 * lines THEN error($message) ELSE true END FROM $sizes

-- name: pairable materialized
-- The items of the baskets, once that check has passed. In this order, the sums of a pair are made close together.
FROM $basket_items WHERE $can_pair ORDER BY part ASC, item_id ASC

-- name: pair_twus materialized
-- Each pair's TWU, once for each partition.
SELECT low.part, low.item_id AS low, high.item_id AS high, sum(low.tu)::BIGINT AS twu $more
FROM $pairable AS low JOIN $pairable AS high USING (basket_id)
WHERE low.item_id < high.item_id AND @in_time(basket_id) GROUP BY ALL

-- name: are_many materialized
-- One row: do the baskets hold so many pairs that the filter needs a tighter bound than TWU?
SELECT coalesce(pairs > $few, false) FROM $sizes

-- name: leading materialized
-- The items that a result may start with, in the parts of the scopes where their subtree utility reaches the threshold.
SELECT DISTINCT part, item_id FROM (
    SELECT scope, item_id
    FROM (SELECT part, item_id, sum(onwards) AS onwards FROM $with_remaining WHERE $are_many GROUP BY part, item_id)
    JOIN $scope_parts USING (part) JOIN $scopes USING (scope)
    GROUP BY scope, item_id, min_units HAVING sum(onwards) >= min_units
)
JOIN $scope_parts USING (scope)

-- name: leading_lines materialized
-- Their lines. In this order, the sums of a pair are made close together.
SELECT part, basket_id, item_id, rank, onwards FROM $with_remaining
WHERE @opaque((part::BIGINT << 31 | item_id) IN (SELECT part::BIGINT << 31 | item_id FROM $leading))
ORDER BY part::BIGINT << 31 | item_id ASC

-- name: local_utilities
-- The tighter bound, once for each partition: the gains of a pair's baskets from its first item on. That item is `low`.
SELECT part, low.item_id AS low, high.item_id AS high, sum(onwards)::BIGINT AS twu
FROM (FROM $leading_lines @seems_large(onwards)) AS low
JOIN (SELECT basket_id, item_id, rank FROM $with_remaining WHERE EXISTS (FROM $leading)) AS high USING (basket_id)
WHERE low.rank < high.rank AND @in_time(basket_id) GROUP BY ALL

-- name: pair_bounds materialized
-- What the filter runs on. One of the two is empty.
FROM $pair_twus UNION ALL FROM $local_utilities

-- name: ordinals materialized
-- The parts, numbered without gaps.
SELECT part, slot, row_number() OVER (ORDER BY part ASC) - 1 AS ordinal FROM $parts

-- name: quotas materialized
-- Each window's filtering threshold: an equal share of its threshold for each partition with baskets, whatever that loses.
SELECT scope, min_units, min(ordinal) AS first, max(ordinal) + 1 AS stop, min_units // count(*) AS quota
FROM $scopes JOIN $scope_parts USING (scope) JOIN $ordinals USING (part) GROUP BY scope, min_units

-- name: entering
-- The TWUs of the pairs that may enter the filter, which they do only in a partition where they reach the quota.
SELECT low, high, ordinal, twu
FROM (
    FROM $pair_twus
    WHERE @opaque((low::BIGINT << 31 | high) IN (SELECT low::BIGINT << 31 | high FROM $pair_twus WHERE twu >= (SELECT min(quota) FROM $quotas)))
    @seems_large(twu)
)
JOIN $ordinals USING (part)

-- name: filtered materialized
-- One row: the answer of the cumulative filter. For some windows it may leave out the survivors that are not confirmed.
SELECT _hui_filter(
    $job,
    (SELECT list({low: low, high: high, ordinal: ordinal, twu: twu}) FROM $entering),
    (SELECT list({scope: scope, first: first, stop: stop, quota: quota, least_twu: if($confirms, min_units, 0)}) FROM $quotas),
    $start_time
) AS answer

-- name: cumulative_filter materialized
-- Each window's surviving pairs of promising items.
FROM $survivors
SEMI JOIN (SELECT scope, item_id AS low FROM $singles) USING (scope, low)
SEMI JOIN (SELECT scope, item_id AS high FROM $singles) USING (scope, high)

-- name: confirmed
-- Those whose TWU in the whole window reaches the threshold. One that enters late seldom does.
SELECT scope, low, high FROM $cumulative_filter JOIN $scopes USING (scope) WHERE window_twu >= min_units

-- name: joined materialized
-- One row: the answer of the paper's scan reduction, which makes all candidates from the pairs alone. It has none if they are many.
SELECT _hui_join($job, (SELECT list({scope: scope, low: low, high: high}) FROM $pairs), $few, $start_time) AS answer

-- name: counted materialized
-- The sets of every length that may be results, with their counts.
SELECT scope, items, units, support FROM ($sets)

-- name: generated
-- The number of candidates of each length among some.
SELECT scope, len(items) AS length, count(*) AS generated FROM $candidates GROUP BY ALL

-- name: found materialized
-- The candidates that are results.
SELECT scope, items, units, support
FROM $counted JOIN $scopes USING (scope)
WHERE units >= min_units AND support >= min_count AND len(items) BETWEEN $min_length AND $max_length AND list_has_all(items, $required)

-- name: filter_result
-- The rows of hui_filter.
SELECT $groups window_start, [item_values[low], item_values[high]] AS pair,
    slot - (SELECT min(slot) FROM $parts) + 1 AS start, @utility(twu) AS twu @labels([low, high])
FROM $cumulative_filter JOIN $scopes USING (scope) JOIN $ordinals USING (ordinal) CROSS JOIN $scale @join_in_order($dictionary ON true)
ORDER BY scope ASC, low ASC, high ASC

-- name: candidates_result
-- The rows of hui_candidates.
SELECT $groups window_start, length, generated, coalesce(kept, 0) AS kept
FROM ($generated)
LEFT JOIN (SELECT scope, len(items) AS length, count(*) AS kept FROM $found GROUP BY ALL) USING (scope, length)
JOIN $scopes USING (scope)
ORDER BY scope ASC, length ASC
