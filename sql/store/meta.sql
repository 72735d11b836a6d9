CREATE TABLE $schema._hui_meta (
    format_version INTEGER,
    kind VARCHAR,
    request VARCHAR,
    time_zone VARCHAR,
    source_schema VARCHAR,
    column_types VARCHAR,
    decimals INTEGER,
    fingerprint VARCHAR,
    refreshed_at TIMESTAMP,
    search_path VARCHAR
)
