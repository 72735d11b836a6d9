SELECT row_number() OVER () AS set_id, items
FROM (SELECT DISTINCT items FROM _hui_candidates)
