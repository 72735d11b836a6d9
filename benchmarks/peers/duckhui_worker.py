"""Child process: time one duckhui query, from its file to an Arrow table."""

import sys
import time

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

import duckhui
from benchmarks.cases import Answer
from benchmarks.peers.run import hand_back

TIMED_RUNS = 5


def time_query(con: duckdb.DuckDBPyConnection, query: str) -> tuple[float, Answer]:
    start = time.perf_counter()
    table = con.sql(query).to_arrow_table()
    seconds = time.perf_counter() - start
    return seconds, Answer(
        len(table), _total(table["utility"]), _total(pc.list_value_length(table["itemset"]))
    )


def _total(column: pa.ChunkedArray) -> int:
    return int(pc.sum(column, min_count=0).as_py())


def main(query: str) -> None:
    with duckhui.connect() as con:
        time_query(con, query)  # Warms up: loads or compiles the kernels.
        hand_back(*min(time_query(con, query) for _ in range(TIMED_RUNS)))


if __name__ == "__main__":
    main(sys.argv[1])
