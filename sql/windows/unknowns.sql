SELECT scope, items FROM _hui_moves WHERE units IS NULL AND scope IS NOT NULL
UNION
SELECT previous_scope, items FROM _hui_moves WHERE previous_units IS NULL AND previous_scope IS NOT NULL
