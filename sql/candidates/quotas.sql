-- The filtering threshold: an equal part of the window's threshold for each of its partitions
-- that has baskets. It is never negative, whatever a partition loses.
SELECT scope, min(ordinal) AS first, count(*) AS size, min_units // count(*) AS quota
FROM _hui_scopes JOIN _hui_scope_parts USING (scope) JOIN _hui_ordinals USING (part)
GROUP BY scope, min_units
