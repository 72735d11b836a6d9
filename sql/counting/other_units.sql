SELECT set_id, part, item_id, sum(units)::BIGINT AS units
FROM _hui_other_cells
GROUP BY set_id, part, item_id
