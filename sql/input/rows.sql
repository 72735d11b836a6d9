-- The source's rows, under the names of their roles.
FROM (SELECT $columns FROM $relation)
WHERE $conditions
