-- Counting a new candidate means reading every partition again, so rule most out first. Each of
-- k members is in k - 1 pairs, so an itemset earns at most its pairs' gains divided by k - 1.
SELECT scope, items, min_units, sum(gain) // (len(items) - 1) AS bound
FROM (SELECT *, unnest(items) AS high FROM (SELECT scope, items, unnest(items) AS low FROM _hui_candidates))
JOIN $pairs USING (scope, low, high)
GROUP BY scope, items, min_units
HAVING bound >= min_units * $near::DOUBLE
