-- The windows in which an itemset that leads no partition stays well under the threshold.
SELECT scope, min_units, scope.basket_count, sum(floor - 1) AS unled
FROM _hui_scopes AS scope JOIN _hui_scope_parts USING (scope) JOIN _hui_floors USING (part)
GROUP BY ALL
HAVING unled <= min_units * $most_unled::DOUBLE AND count(*) >= $fewest_parts
