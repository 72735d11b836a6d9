"""Generated sales, for tests and benchmarks."""
