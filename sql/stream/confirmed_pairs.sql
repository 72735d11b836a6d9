-- A pair that enters the filter late seldom lasts, and its candidates would each be counted in
-- every older partition. The stored TWUs show at once whether it reaches the threshold.
SELECT scope, [low, high] AS items
FROM (SELECT scope, low, high FROM _hui_cumulative_filter) AS pair
JOIN _hui_scopes USING (scope)
JOIN _hui_pair_twus USING (low, high)
WHERE part >= first_basket AND part < first_basket + basket_count
GROUP BY scope, low, high, min_units
HAVING sum(twu) >= min_units
