SELECT scope, set_id, part
FROM _hui_candidates JOIN _hui_sets USING (items) JOIN _hui_scope_parts USING (scope)
