-- name: group_sums
-- One row for each group, numbered from the largest total.
SELECT *, row_number() OVER (ORDER BY $order) AS place
FROM (
    SELECT $groups count(*) AS basket_count, coalesce(sum(net), 0) AS net, min($ts) AS first_ts, max($ts) AS last_ts
    FROM $baskets GROUP BY ALL
)

-- name: frames
-- The windows, in all or for each group. The lead is the newest complete one, or the newest if none is.
SELECT $by list({'start': window_start, 'end': window_end, 'complete': complete} ORDER BY window_slot ASC) AS windows,
    arg_max(window_start, (complete, window_slot)) AS lead_start
FROM $windows GROUP BY ALL

-- name: with_frames
-- Each group with its windows. Those that all groups share are listed for the first only.
SELECT own.*, lead_start, CASE WHEN place = 1 OR $counts_baskets THEN windows END AS windows
FROM $group_sums AS own LEFT JOIN $frames AS frame ON true @same_period(own, frame)

-- name: result
-- Each group's figures, and those of all the sales. One basket may be in several groups.
SELECT own.* EXCLUDE (net, first_ts, last_ts), @utility(net) AS total,
    (SELECT count(DISTINCT basket) FROM $baskets) AS all_baskets, @utility(sum(net) OVER ()) AS all_total,
    min(first_ts) OVER () AS first_ts, max(last_ts) OVER () AS last_ts
FROM $group_sums AS own, $scale
ORDER BY place ASC

-- name: aliases
-- The items that have several labels, with those in the catalogue's order of choice.
SELECT item, list(label ORDER BY uses DESC, label ASC) AS labels
FROM (SELECT item, label::VARCHAR AS label, count(*) AS uses FROM $rows WHERE label IS NOT NULL GROUP BY ALL)
GROUP BY item HAVING count(*) > 1
