FROM _hui_cells
SEMI JOIN (SELECT DISTINCT part, item_id FROM _hui_singles JOIN _hui_scope_parts USING (scope)) USING (part, item_id)
