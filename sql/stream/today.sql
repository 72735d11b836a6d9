-- Every window that has baskets today, with a signature of its lines.
SELECT scope.*, signature, $total AS total_utility
FROM _hui_scopes AS scope
JOIN (SELECT scope, $signature AS signature FROM _hui_scope_parts JOIN _hui_digests USING (part) GROUP BY scope) USING (scope),
_hui_scale
