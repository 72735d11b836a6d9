INSERT INTO $schema._filter
SELECT ${groups}window_slot, low, high, slot, $twu
FROM _hui_cumulative_filter JOIN _hui_scopes USING (scope) JOIN _hui_ordinals USING (ordinal), _hui_scale
