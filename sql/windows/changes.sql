SELECT
    move.* REPLACE (
        coalesce(move.units, now.units, 0) AS units,
        -- A window without baskets earns zero. The first has none before it to compare with.
        coalesce(previous_units, earlier.units, CASE WHEN previous_total IS NULL AND is_first IS NOT true THEN 0 END) AS previous_units
    ),
    CASE
        WHEN previous_units IS NULL THEN 'new'
        WHEN move.units IS NULL THEN 'dropped'
        WHEN 20 * (move.units::HUGEINT - previous_units) > abs(previous_units) THEN 'rising'
        WHEN 20 * (previous_units::HUGEINT - move.units) > abs(previous_units) THEN 'falling'
        ELSE 'steady'
    END AS status
FROM _hui_moves AS move
LEFT JOIN _hui_recounted AS now ON now.scope = move.scope AND now.items = move.items
LEFT JOIN _hui_recounted AS earlier ON earlier.scope = move.previous_scope AND earlier.items = move.items
