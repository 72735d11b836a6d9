"""All that leans on how DuckDB behaves: macros, the probe, join guards, quoting and UDFs."""
