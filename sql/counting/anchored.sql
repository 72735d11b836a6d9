-- Every occurrence of two anchors in one basket. Inside coalesce, IN hashes its subquery for
-- certain. As a plain semi-join it may hash the lines, since DuckDB's estimates here are poor.
SELECT lows.part, basket_id, lows.worth, lows.item_id AS low, highs.item_id AS high, lows.units AS low_units, highs.units AS high_units$more
FROM (
    FROM $lows
    WHERE coalesce((part::BIGINT << 31 | item_id) IN (SELECT part::BIGINT << 31 | low FROM _hui_wanted WHERE size >= $least_size), false)
) AS lows
JOIN (
    FROM _hui_cells
    WHERE coalesce((part::BIGINT << 31 | item_id) IN (SELECT part::BIGINT << 31 | high FROM _hui_wanted WHERE size >= $least_size), false)
) AS highs USING (basket_id)
WHERE lows.item_id < highs.item_id
    AND coalesce((lows.item_id::BIGINT << 31 | highs.item_id) IN (SELECT low::BIGINT << 31 | high FROM _hui_wanted WHERE size >= $least_size), false)
