-- Each group's items, numbered with the commonest first.
SELECT *, (row_number() OVER (ORDER BY support DESC) - 1)::UINTEGER AS posting
FROM _hui_supports
