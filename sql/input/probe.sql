-- The first branch has no rows. It is there to be bound: struct_extract needs its key at that
-- time, so _hui_observe sees the query's column types before _hui_resume plans the rest.
SELECT * EXCLUDE (_hui_probe) FROM (
    SELECT struct_extract({seen: 1}, _hui_observe($expression)) AS _hui_probe
    FROM ($query) AS _hui_row
    WHERE false
    UNION ALL BY NAME
    FROM query(_hui_resume($state))
)
