-- The baskets that hold an itemset's anchors, and so may hold all of it.
WITH
    wanted AS MATERIALIZED (SELECT set_id, size, part, low, high FROM _hui_asked JOIN _hui_anchors USING (set_id)),
    lows AS (FROM _hui_cells AS cell SEMI JOIN wanted ON cell.part = wanted.part AND item_id = low AND low < high),
    highs AS (FROM _hui_cells AS cell SEMI JOIN wanted ON cell.part = wanted.part AND item_id = high AND low < high),
    anchored AS (
        SELECT lows.part, basket_id, lows.worth, lows.item_id AS low, highs.item_id AS high, lows.units AS low_units, highs.units AS high_units
        FROM lows JOIN highs USING (basket_id)
        WHERE lows.item_id < highs.item_id
        UNION ALL
        SELECT part, basket_id, worth, item_id, item_id, units, 0 FROM _hui_cells
    )
SELECT set_id, size, part, basket_id, worth, low_units + high_units AS units
FROM anchored JOIN wanted USING (part, low, high)
WHERE $in_time
