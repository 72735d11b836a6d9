SELECT set_id, part, count(*) AS support, sum(worth)::BIGINT AS twu, sum(low_units)::BIGINT AS low_units, sum(high_units)::BIGINT AS high_units
FROM _hui_matches
GROUP BY set_id, part
