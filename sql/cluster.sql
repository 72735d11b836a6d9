-- name: row_groups
-- The row groups of Parquet files, each with the number of its first row.
SELECT file_name, (sum(size) OVER (PARTITION BY file_name ORDER BY row_group_id) - size)::BIGINT, size
FROM (SELECT DISTINCT file_name, row_group_id, row_group_num_rows AS size FROM parquet_metadata($files))
ORDER BY file_name ASC, row_group_id ASC

-- name: split
-- Ends a query: some rows of one file.
UNION ALL BY NAME FROM read_parquet($file) WHERE file_row_number >= $first AND file_row_number < $stop

-- name: all_label_uses
-- Those of all splits. This and the next sections add up the rows that the workers return, and their own rows too.
SELECT item, label, sum(uses)::BIGINT AS uses FROM $returned GROUP BY ALL

-- name: all_items
-- The items of all splits.
SELECT DISTINCT item FROM $returned

-- name: all_counts
-- The counts of all splits, and their decimals in use.
SELECT sum(COLUMNS('^(source_lines|baskets|items|utilities|key_bytes)$'))::BIGINT, sum(magnitude) AS magnitude, max(COLUMNS('^(largest|decimals)$'))
FROM $returned

-- name: all_parts
-- The parts of all buckets.
SELECT $groups slot, sum(basket_count)::BIGINT AS basket_count, sum(net)::BIGINT AS net, min(first_ts) AS first_ts, max(last_ts) AS last_ts
FROM $returned GROUP BY ALL

-- name: one_part
-- The same without groups or windows.
SELECT 0 AS slot, $basket_count::BIGINT AS basket_count, ($net)::BIGINT AS net

-- name: bucket_parts
-- The parts that one bucket has baskets of.
SELECT $groups slot, count(*) AS basket_count, sum(net)::BIGINT AS net, min($ts) AS first_ts, max($ts) AS last_ts FROM $slotted GROUP BY ALL

-- name: parts
-- Each with the number that its first basket would have on one machine.
SELECT *, (sum(basket_count) OVER (ORDER BY $order ROWS UNBOUNDED PRECEDING) - basket_count)::BIGINT AS part FROM $all_parts

-- name: extents
-- As in scopes.sql, from the parts.
SELECT $groups 0 AS window_slot, coalesce(min(part), 0) AS first_basket, coalesce(sum(basket_count), 0)::BIGINT AS basket_count, coalesce(sum(net), 0)::BIGINT AS total
FROM $parts GROUP BY ALL

-- name: baskets materialized
-- A bucket's baskets, numbered among themselves, each with its part among all.
SELECT own.*, row_number() OVER () AS basket_id, part FROM $slotted AS own JOIN $parts AS home ON own.slot = home.slot @same_group(own, home)
