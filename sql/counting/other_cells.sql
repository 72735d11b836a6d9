-- What the other members earn there.
SELECT set_id, hit.part, hit.basket_id, hit.item_id, cell.units
FROM (
    SELECT set_id, part, basket_id, unnest(others) AS item_id
    FROM _hui_matches JOIN (SELECT set_id, others FROM _hui_anchors) USING (set_id)
    WHERE size > 2
) AS hit
JOIN _hui_cells AS cell ON (hit.basket_id::BIGINT << 31 | hit.item_id) = (cell.basket_id::BIGINT << 31 | cell.item_id)
WHERE $in_time
