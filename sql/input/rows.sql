-- The source's rows, under the names of their roles.
FROM ($query)
WHERE $conditions
