-- The partitions of each group's two newest windows: what the next slide and its changes read.
SELECT digest
FROM (FROM _hui_today QUALIFY row_number() OVER ($each_group ORDER BY window_slot DESC) <= 2)
JOIN _hui_scope_parts USING (scope) JOIN (SELECT part, digest FROM _hui_digests) USING (part)
