SELECT *
FROM (VALUES (1, 'tea', 4), (1, 'scone', 3), (2, 'tea', 4), (2, 'scone', 6), (3, 'jam', 5))
    AS lines (basket, item, utility)
