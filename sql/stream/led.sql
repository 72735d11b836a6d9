-- An itemset earns under the floor in each partition that it does not lead.
SELECT scope, items, min_units, unled + sum(units - (floor - 1)) AS bound, sum(units) >= min_units AS is_result, sum(support) * len(items) AS lines
FROM $schema._leaders JOIN (SELECT digest, part, floor FROM _hui_floors) USING (digest)
JOIN _hui_scope_parts USING (part) JOIN _hui_bounded USING (scope)
GROUP BY scope, items, min_units, unled
HAVING bound >= min_units * $near::DOUBLE
