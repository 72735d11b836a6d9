-- name: window_results
-- Each window's itemsets.
FROM $found JOIN $scopes USING (scope)

-- name: compared materialized
-- Each itemset of a window's result or the one before, with the units known from those results.
SELECT change.*, change.window_slot = first_window AS is_first,
    now.scope, now.total, earlier.scope AS previous_scope, earlier.total AS previous_total
FROM (
    SELECT $groups window_slot + later AS window_slot, items, max(units) FILTER (later = 0) AS units, max(units) FILTER (later = 1) AS previous_units,
        max(support) FILTER (later = 0) AS support, max(support) FILTER (later = 1) AS previous_support
    FROM $window_results, range(2) AS step(later) GROUP BY ALL
) AS change
JOIN $windows AS frame ON change.window_slot = frame.window_slot @in_window(change, frame)
LEFT JOIN $scopes AS now ON now.window_slot = change.window_slot @same_group(change, now)
LEFT JOIN $scopes AS earlier ON earlier.window_slot = change.window_slot - 1 @same_group(change, earlier)

-- name: unlisted materialized
-- The itemsets that are in only one of two results, with the other window, in which they must be counted.
SELECT scope, items FROM $compared WHERE units IS NULL AND scope IS NOT NULL
UNION SELECT previous_scope, items FROM $compared WHERE previous_units IS NULL AND previous_scope IS NOT NULL

-- name: trend
-- Whether an amount has moved by more than a margin.
CASE WHEN $now > $before + $margin THEN 'rising' WHEN $now < $before - $margin THEN 'falling' WHEN $before IS NOT NULL THEN 'steady' END

-- name: changes
-- Each compared itemset with its units in both windows, and whether it has entered or left the result.
SELECT change.* REPLACE (
        coalesce(change.units, now.units, 0) AS units, coalesce(change.support, now.support, 0) AS support,
        -- A window without baskets earns zero. The first has none before it to compare with.
        coalesce(previous_units, earlier.units, CASE WHEN previous_total IS NULL AND is_first IS NOT true THEN 0 END) AS previous_units,
        coalesce(previous_support, earlier.support, CASE WHEN previous_total IS NULL AND is_first IS NOT true THEN 0 END) AS previous_support
    ),
    CASE WHEN previous_units IS NULL THEN 'new' WHEN change.units IS NULL THEN 'dropped' END AS listing
FROM $compared AS change
LEFT JOIN $totals AS now ON now.scope = change.scope AND now.items = change.items
LEFT JOIN $totals AS earlier ON earlier.scope = change.previous_scope AND earlier.items = change.items

-- name: measures
-- The columns of a change that a stream stores.
coalesce(listing, $trend) AS status, @utility(units) AS utility, @utility(previous_units) AS previous_utility,
    CASE WHEN total > 0 THEN units::DOUBLE / total END AS share,
    CASE WHEN previous_total > 0 THEN previous_units::DOUBLE / previous_total END AS previous_share $supports $added

-- name: result
-- The rows of hui_changes.
SELECT $groups window_start, window_end, complete, list_transform(items, lambda id: item_values[id]) AS itemset, $measures,
    $trend AS $trend_name @labels(items)
FROM (
    SELECT change.*, window_start, window_end, complete
    FROM $changes AS change JOIN $windows AS frame ON change.window_slot = frame.window_slot @same_period(change, frame)
)
CROSS JOIN $scale @join_in_order($dictionary ON true)
WHERE $within_max_results
ORDER BY $order
