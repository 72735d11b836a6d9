-- A prepared statement outlives the look at the file that chose this type.
CASE
    WHEN $column IS NULL OR TRY_CAST($column AS BIGINT)::VARCHAR = $column THEN $column::BIGINT
    ELSE error('The CSV file has changed since this query was prepared: prepare it again.')
END
