"""Building and mining an index under memory_limit = '1GB', and Table 9 of the COUI-Mine paper.

Arguments: the sizes in millions of lines (default: 2 20), or `retail` for the table only.
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.process import run_child
from benchmarks.table import format_bytes, format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, seconds, warm
from duckhui.engine.compiling import compile_kernels

THRESHOLD = "min_share := 0.003"
RETAIL_SHARES = (0.002, 0.004, 0.006, 0.008, 0.01)


def summary(con: DuckDBPyConnection, call: str) -> list[int]:
    query = f"SELECT count(*), sum(hash(itemset, utility, support)) FROM {call}"
    return list(con.execute(query).fetchall()[0])


def index_and_mine(folder: str) -> None:
    """Runs in a child, whose peak memory is then that of this work alone."""
    compile_kernels()
    with warm(duckhui.connect(f"{folder}/index.duckdb", config={"memory_limit": "1GB"})) as con:
        build = seconds(partial(duckhui.create_index, "i", f"{folder}/sales.parquet", con=con), 1)
        answers = []
        mining = seconds(
            lambda: answers.append(summary(con, f"hui_mine_index('i', {THRESHOLD})")), 1
        )
    print(json.dumps([build, mining, answers[0]]))


def without_index(folder: str) -> list[int]:
    with duckhui.connect() as con:
        return summary(con, f"hui_mine('{folder}/sales.parquet', {THRESHOLD})")


def scaling(sizes: list[int]) -> None:
    rows, last = [], 0.0
    for millions in sizes:
        with tempfile.TemporaryDirectory() as folder:
            duckhui.generate(Path(folder, "sales.parquet"), baskets=millions * 100_500)
            child = run_child([sys.executable, "-m", __spec__.name, "child", folder])
            build, mining, answer = json.loads(child.stdout)
            size = Path(folder, "index.duckdb").stat().st_size
            print(f"{millions}M lines: {build:.1f} s and {mining:.1f} s", file=sys.stderr)
            if answer != without_index(folder):
                raise SystemExit(
                    f"The index of {millions}M lines gives another answer than hui_mine."
                )
        step = format_ratio((build + mining) / last) if last else "-"
        times = map(format_seconds, (build, mining))
        rows.append(
            [f"{millions}M", *times, step, format_bytes(child.peak_bytes), format_bytes(size)]
        )
        last = build + mining
    print_table(["Lines", "Build", "Mine", "Step", "Peak memory", "File"], rows)


def retail() -> None:
    con = warm(duckhui.connect())
    con.execute(f"CREATE TABLE retail AS FROM {bench_file('retail')}")
    build = seconds(partial(duckhui.create_index, "i", "retail", con=con), 1)
    rows = []
    for share in RETAIL_SHARES:
        calls = [
            f"{call}, min_share := {share})" for call in ("hui_mine_index('i'", "hui_mine('retail'")
        ]
        times = [query_seconds(con, f"FROM {call}", 7) for call in calls]
        if summary(con, calls[0]) != summary(con, calls[1]):
            raise SystemExit(f"The index gives another answer than hui_mine at {share}.")
        rows.append([f"{share:.1%}", *map(format_seconds, times)])
    print(f"The index of retail is built in {format_seconds(build)}.\n")
    print_table(["`min_share`", "`hui_mine_index`", "`hui_mine`"], rows)
    print(flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["child"]:
        index_and_mine(sys.argv[2])
    else:
        retail()
        if sys.argv[1:] != ["retail"]:
            scaling([int(size) for size in sys.argv[1:]] or [2, 20])
