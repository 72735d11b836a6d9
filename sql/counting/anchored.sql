-- Every occurrence of two anchors in one basket.
SELECT lows.part, basket_id, lows.worth, lows.item_id AS low, highs.item_id AS high, lows.units + highs.units AS units
FROM (
    FROM _hui_cells SEMI JOIN (SELECT DISTINCT part, low AS item_id FROM _hui_wanted WHERE size >= $least_size) USING (part, item_id)
) AS lows
JOIN (
    FROM _hui_cells SEMI JOIN (SELECT DISTINCT part, high AS item_id FROM _hui_wanted WHERE size >= $least_size) USING (part, item_id)
) AS highs USING (basket_id)
WHERE lows.item_id < highs.item_id
