SELECT set_id, part, support, low_units + high_units + coalesce(others, 0) AS units, twu
FROM _hui_anchor_counts
LEFT JOIN (SELECT set_id, part, sum(units)::BIGINT AS others FROM _hui_other_units GROUP BY set_id, part) USING (set_id, part)
