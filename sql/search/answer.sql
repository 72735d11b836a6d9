-- The rows that a UDF gave, or its error as the query's own.
SELECT unnest(answer.rows, max_depth := 2)$more
FROM $relation
WHERE CASE WHEN answer.error IS NULL THEN true ELSE error(answer.error) END
