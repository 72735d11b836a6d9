SELECT coalesce(list(schema_name ORDER BY schema_name ASC), [])
FROM duckdb_tables()
WHERE database_name = $database AND table_name = '_hui_meta'
