SELECT set_id, part, count(*) AS support, sum(units)::BIGINT AS units, sum(worth)::BIGINT AS twu
FROM _hui_matches
GROUP BY set_id, part
