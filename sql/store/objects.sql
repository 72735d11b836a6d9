SELECT 'VIEW', view_name, comment FROM duckdb_views() WHERE database_name = $database AND lower(schema_name) = lower($name)
UNION ALL
SELECT 'TABLE', table_name, comment FROM duckdb_tables() WHERE database_name = $database AND lower(schema_name) = lower($name)
