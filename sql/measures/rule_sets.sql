SELECT row_number() OVER () AS set_id, items
FROM (SELECT items FROM _hui_found UNION SELECT antecedent FROM _hui_splits)
