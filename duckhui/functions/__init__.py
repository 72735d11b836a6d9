"""The macros and UDFs that join DuckDB to the planner and the kernels."""
