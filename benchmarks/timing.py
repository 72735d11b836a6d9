"""Time calls in this process."""

import time
from collections.abc import Callable

from duckdb import DuckDBPyConnection

from benchmarks.cases import data_folder


def seconds(call: Callable[[], object], runs: int = 3) -> float:
    """The best of several runs. One that takes over five seconds is not repeated."""
    best = float("inf")
    for _ in range(runs):
        start = time.perf_counter()
        call()
        best = min(best, time.perf_counter() - start)
        if best > 5:
            break
    return best


def query_seconds(con: DuckDBPyConnection, query: str, runs: int = 3) -> float:
    return seconds(lambda: con.sql(query).to_arrow_table(), runs)


def bench_file(name: str) -> str:
    """As a SQL literal."""
    return "'" + str(data_folder() / "bench" / f"{name}.parquet").replace("'", "''") + "'"


def warm(con: DuckDBPyConnection) -> DuckDBPyConnection:
    """Load or compile the kernels, so that no measurement includes that."""
    lines = "'(SELECT i // 3 basket, i % 5 item, 1 utility FROM range(30) t(i))'"
    for call in (
        f"hui_mine({lines}, min_utility := 1)",
        f"hui_bundles({lines}, min_support := 1)",
        f"hui_rules({lines}, top_k := 1, min_confidence := 0.1)",
        f"hui_score({lines}, '(SELECT [1] AS itemset)')",
        f"hui_windows({lines}, slide := 1, width := 2, min_utility := 1, algorithm := 'thui')",
    ):
        con.execute(f"FROM {call}").fetchall()
    return con
