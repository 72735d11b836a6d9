-- name: spill
-- A column: the token of a new spill, or NULL if the lines are few enough for one list.
CASE WHEN $weight > $most_lines THEN (_hui_open_spill($job, $line_count, $weight, $start_time)).rows[1].token END AS spill

-- name: opened materialized
-- One row: that column.
SELECT $spill FROM (SELECT $line_count AS line_count)

-- name: lines
-- One row: the lines as a list, or the token of the spill that has taken them. engine/udfs/sales.py receives either.
SELECT list({$fields}) FILTER (spill IS NULL) AS lines,
    max(CASE WHEN spill IS NULL THEN NULL WHEN error(_hui_spill(spill, {$fields, key: hash($basket)})) IS NULL THEN spill END) AS spill $sums
FROM $with_spill $lines_first

-- name: lines_first
-- Ends that query. Else its join with the scopes would copy the lines twice.
@seems_large(unused)
