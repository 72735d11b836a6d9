-- name: call materialized
-- One row: the answer of the UDF that creates, refreshes or drops.
SELECT _hui_store($job, $fingerprint, current_setting('search_path')) AS answer

-- name: fingerprint
-- One row, equal for the same rows in any order.
SELECT concat(coalesce($line_count, 0), ':', coalesce(sum($digest), 0)) AS fingerprint FROM $rows

-- name: name_is_taken
-- One row. SQL reads `name.itemsets` as a schema's or as a database's, so both must be free.
SELECT count(*) > 0 FROM duckdb_schemas()
WHERE lower($name) IN (lower(database_name), CASE database_name WHEN $database THEN lower(schema_name) END)

-- name: meta
-- The one row that describes a stream or an index.
CREATE TABLE $schema._hui_meta (
    format_version INTEGER, kind VARCHAR, request VARCHAR, time_zone VARCHAR, source_schema VARCHAR,
    column_types VARCHAR, decimals INTEGER, fingerprint VARCHAR, refreshed_at TIMESTAMP, search_path VARCHAR
)

-- name: record_source
-- What the source held at this refresh.
UPDATE $schema._hui_meta SET column_types = $types, decimals = (SELECT decimals FROM $scale), fingerprint = $fingerprint

-- name: names
-- One row: the list of a database's streams and indexes.
SELECT coalesce(list(schema_name ORDER BY schema_name ASC), [])
FROM duckdb_tables() WHERE database_name = $database AND table_name = '_hui_meta'

-- name: objects
-- The views and tables of one schema.
SELECT 'VIEW', view_name, comment FROM duckdb_views() WHERE database_name = $database AND lower(schema_name) = lower($name)
UNION ALL SELECT 'TABLE', table_name, comment FROM duckdb_tables() WHERE database_name = $database AND lower(schema_name) = lower($name)

-- name: listing
-- The rows of hui_list.
SELECT name, kind, request ->> 'source' AS source,
    json_merge_patch(request, '{"function": null, "name": null, "source": null}')::VARCHAR AS arguments,
    time_zone, format_version, refreshed_at
FROM (
    SELECT NULL::VARCHAR AS name, NULL::VARCHAR AS kind, NULL::VARCHAR AS request,
        NULL::VARCHAR AS time_zone, NULL::INTEGER AS format_version, NULL::TIMESTAMP AS refreshed_at
    WHERE false $metas
)
ORDER BY name ASC
