"""All that leans on DuckDB's Python client: macros, the probe, UDFs and calls from Python."""
