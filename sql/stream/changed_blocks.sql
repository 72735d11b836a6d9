SELECT block, bool_or(is_today) AS is_today
FROM (SELECT *, true AS is_today FROM _hui_blocks UNION ALL SELECT *, false FROM $schema._blocks)
GROUP BY block
HAVING count(*) = 1 OR min((line_count, fingerprint)) <> max((line_count, fingerprint))
