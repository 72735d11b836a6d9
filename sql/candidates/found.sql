SELECT scope, items, units, support
FROM _hui_counted JOIN _hui_scopes USING (scope)
WHERE units >= min_units AND support >= min_count AND len(items) BETWEEN $min_length AND $max_length AND list_has_all(items, $required)
