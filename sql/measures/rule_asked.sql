SELECT set_id, part
FROM (SELECT part, items FROM _hui_splits UNION SELECT part, antecedent FROM _hui_splits)
JOIN _hui_sets USING (items)
