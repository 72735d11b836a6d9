-- The rows, with each utility as a whole number of units.
SELECT *, $units AS units
FROM _hui_rows, _hui_scale
WHERE $wanted
