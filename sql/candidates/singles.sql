-- The items whose TWU reaches their scope's threshold. No other can be in a result.
SELECT scope, item_id, [item_id] AS items, sum(units)::BIGINT AS units, sum(support)::BIGINT AS support, sum(twu)::BIGINT AS twu
FROM _hui_item_counts JOIN _hui_scope_parts USING (part) JOIN _hui_scopes USING (scope)
GROUP BY scope, item_id, min_units
HAVING sum(twu) >= min_units
