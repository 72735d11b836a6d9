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
FROM $basket_items SEMI JOIN (SELECT DISTINCT part, item_id FROM $singles JOIN $scope_parts USING (scope)) USING (part, item_id)

-- name: few_pairs materialized
-- One row that is true, or an error if the baskets hold too many pairs to count.
SELECT CASE WHEN sum(size * (size - 1) // 2) > $most_pairs + 50 * sum(size) THEN error($message) ELSE true END
FROM (SELECT count(*) AS size FROM $basket_items GROUP BY basket_id)

-- name: pairable materialized
-- The items of the baskets, once that check has passed.
FROM $basket_items WHERE $can_pair

-- name: pair_twus materialized
-- Each pair's TWU, once for each partition.
SELECT low.part, low.item_id AS low, high.item_id AS high, sum(low.tu)::BIGINT AS twu $more
FROM $pairable AS low JOIN $pairable AS high USING (basket_id)
WHERE low.item_id < high.item_id AND @in_time(basket_id) GROUP BY ALL

-- name: ordinals materialized
-- The parts, numbered without gaps.
SELECT part, slot, row_number() OVER (ORDER BY part ASC) - 1 AS ordinal FROM $parts

-- name: quotas materialized
-- Each window's filtering threshold: an equal share of its threshold for each partition with baskets, whatever that loses.
SELECT scope, min(ordinal) AS first, count(*) AS size, min_units // count(*) AS quota
FROM $scopes JOIN $scope_parts USING (scope) JOIN $ordinals USING (part) GROUP BY scope, min_units

-- name: filtered materialized
-- One row: the answer of the cumulative filter. A pair enters it only in a partition where it reaches the quota.
SELECT _hui_filter($job, (
    SELECT list({low: low, high: high, ordinal: ordinal, twu: twu})
    FROM (
        FROM $pair_twus
        WHERE @opaque((low::BIGINT << 31 | high) IN (SELECT low::BIGINT << 31 | high FROM $pair_twus WHERE twu >= (SELECT min(quota) FROM $quotas)))
    )
    JOIN $ordinals USING (part)
), (SELECT list({scope: scope, first: first, size: size, quota: quota}) FROM $quotas), $start_time) AS answer

-- name: cumulative_filter materialized
-- Each window's surviving pairs of promising items.
FROM $survivors
SEMI JOIN (SELECT scope, item_id AS low FROM $singles) USING (scope, low)
SEMI JOIN (SELECT scope, item_id AS high FROM $singles) USING (scope, high)

-- name: pairs
-- The same, as itemsets.
SELECT scope, [low, high] AS items FROM $cumulative_filter

-- name: joined materialized
-- One row: the answer of the candidate join, which makes longer candidates from itemsets of one length.
SELECT _hui_join($job, (SELECT list({scope: scope, items: items}) FROM $itemsets), $levels, $start_time) AS answer

-- name: candidates materialized
-- THUI-Mine's candidates. The longer ones come from the pairs alone: the paper's scan reduction.
FROM $pairs UNION ALL FROM $longer

-- name: counted materialized
-- The candidates of every length, with their counts.
SELECT scope, items, units, support, twu FROM $singles UNION ALL FROM $totals

-- name: previous_level
-- Two-Phase's candidates of the last length counted whose TWU reaches the threshold.
SELECT scope, items FROM _hui_level JOIN $scopes USING (scope) WHERE twu >= min_units AND $can_pair

-- name: levels materialized
-- Two-Phase's candidates with their counts. Each length is counted before the next is generated.
WITH RECURSIVE _hui_level AS (SELECT scope, items, units, support, twu FROM $singles UNION ALL FROM ($next_level))
FROM _hui_level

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
FROM (SELECT scope, len(items) AS length, count(*) AS generated FROM $counted GROUP BY ALL)
LEFT JOIN (SELECT scope, len(items) AS length, count(*) AS kept FROM $found GROUP BY ALL) USING (scope, length)
JOIN $scopes USING (scope)
ORDER BY scope ASC, length ASC
