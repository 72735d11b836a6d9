-- A pair that enters the filter late seldom lasts, and its candidates would each be counted in
-- every older partition. The stored TWUs show at once whether it reaches the threshold.
SELECT scope, low, high, min_units, sum(gain) AS gain
FROM (SELECT scope, low, high, min_units FROM _hui_cumulative_filter JOIN _hui_scopes USING (scope))
JOIN _hui_scope_parts USING (scope)
LEFT JOIN _hui_pair_twus USING (part, low, high)
GROUP BY scope, low, high, min_units
HAVING sum(twu) >= min_units
