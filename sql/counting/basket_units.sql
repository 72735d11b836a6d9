-- What each itemset earns in each basket that holds it.
SELECT set_id, basket_id, sum(units)::BIGINT AS units
FROM (
    SELECT set_id, basket_id, low_units + high_units AS units FROM _hui_matches
    UNION ALL
    SELECT set_id, basket_id, units FROM _hui_other_cells
)
GROUP BY set_id, basket_id
