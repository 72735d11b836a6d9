-- Lines by their own time, which needs no look at their baskets.
SELECT $block AS block, count(*) AS line_count, sum($row_hash) AS fingerprint
FROM _hui_rows
GROUP BY ALL
