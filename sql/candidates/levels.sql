-- Two-Phase: count one length, and join those whose TWU reaches the threshold into the next.
WITH RECURSIVE _hui_level AS (
    SELECT scope, items, units, support, twu FROM _hui_singles
    UNION ALL
    FROM ($next_level)
)
FROM _hui_level
