"""Searches that are hard for a miner: long baskets, many scopes, and thresholds that prune little."""

import argparse
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

import duckhui
from benchmarks.cases import Answer, Case, agrees, data_folder, load_hard_cases
from benchmarks.process import ChildError, run_child
from benchmarks.table import format_bytes, format_seconds, print_table
from benchmarks.timing import warm

TIMEOUT_SECONDS = 30
UNKNOWN = Answer(None, None, None)
REFUSED = Answer(-1, None, None)
_MILLION_GROUPS = """
    SELECT i // 6 AS store, i // 3 AS basket, (hash(i) % 1000)::INTEGER AS item,
        (1 + hash(i, 1) % 100)::INTEGER AS utility
    FROM range(6_000_000) t(i)
"""


def cases(folder: Path) -> list[Case]:
    """A case whose file is in `folder` is written there first."""
    bench = data_folder() / "bench"

    def mine(file: Path, arguments: str, rows: int | None = None, where: str = "true") -> Case:
        return Case(file, "hui_mine", arguments, UNKNOWN._replace(itemsets=rows)).where(where)

    retail, january = bench / "online_retail.parquet", "month(ts) = 1"
    export = data_folder() / "exports" / "online_retail.csv.gz"
    hourly = "ts := 'ts', slide := '1 hour', width := '24 hours', top_k := 5"
    daily = "ts := 'ts', slide := '1 day', width := '28 days', top_k := 20"
    daily += ", min_length := 2, max_length := 4, min_support := 5"
    quantities = "basket := 'InvoiceNo', item := 'StockCode', utility := 'Quantity', top_k := 10"
    return [
        *load_hard_cases(),
        # The items earn 1 to 2,000, so the ten best fall short of the best by 32, or 26, in all.
        mine(folder / "one_basket.parquet", "top_k := 10")._replace(
            source=_long_baskets(1), expected=Answer(10, 10 * 2_001_000 - 32, None)
        ),
        mine(folder / "three_baskets.parquet", "top_k := 10, max_length := 4")._replace(
            source=_long_baskets(3), expected=Answer(10, 3 * (10 * 7994 - 26), 40)
        ),
        mine(folder / "million_groups.parquet", "group_by := 'store', top_k := 1", 10**6)._replace(
            source=f"({_MILLION_GROUPS})"
        ),
        Case(bench / "journey.parquet", "hui_windows", hourly, UNKNOWN),
        Case(bench / "journey.parquet", "hui_windows", daily, UNKNOWN._replace(itemsets=339 * 20)),
        mine(retail, "top_k := 10", 10),
        mine(retail, "top_k := 1000", 1000),
        mine(retail, "top_k := 1000", 1000, january),
        mine(retail, "utility := '1', top_k := 20", 20, january),
        mine(retail, "utility := '1', min_utility := 4000"),
        mine(retail, "utility := '1', min_utility := 3000"),
        mine(bench / "chess.parquet", "top_k := 20, min_lift := 3"),
        mine(bench / "bms.parquet", "top_k := 20, min_lift := 3"),
        mine(retail, "min_utility := 100000, kind := 'closed'")._replace(expected=REFUSED),
        mine(export, quantities, 10),
    ]


def _long_baskets(count: int) -> str:
    return f"(SELECT basket, item, item AS utility FROM range({count}) b(basket), range(1, 2001) i(item))"


def time_once(query: str) -> None:
    """In a process of its own, so that the peak memory is this query's."""
    with warm(duckhui.connect()) as con:
        start = time.perf_counter()
        try:
            rows = con.sql(query).to_arrow_table()
        except duckdb.Error as error:
            if "max_results" not in str(error):
                raise
            print(json.dumps([time.perf_counter() - start, REFUSED]))
            return
        seconds = time.perf_counter() - start
        summary = con.from_arrow(rows).aggregate("count(*), sum(utility), sum(len(itemset))")
        print(json.dumps([seconds, [int(each or 0) for each in summary.fetchall()[0]]]))


def measure(case: Case, folder: Path) -> tuple[list[str], bool]:
    """The row of the table, and whether its answer is wrong."""
    label = [case.name, f"`{case.arguments}`"]
    if case.file.parent == folder:
        case = case.written_to(case.file)
    try:
        command = [sys.executable, "-m", "benchmarks.hard", "--query", case.query]
        child = run_child(command, TIMEOUT_SECONDS + 3)
    except ChildError as error:
        return [*label, str(error)[:60], "-", "-", "-"], case.expected != UNKNOWN
    seconds, found = json.loads(child.stdout)
    answer = Answer(*found)
    is_wrong = not agrees(answer, case.expected)
    check = "**wrong**" if is_wrong else "-" if case.expected.utility_sum is None else "right"
    rows = "refused" if answer == REFUSED else f"{answer.itemsets:,}"
    return [*label, rows, format_seconds(seconds), format_bytes(child.peak_bytes), check], is_wrong


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hard", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases that mention any of these")
    parser.add_argument("--query", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.query:
        time_once(arguments.query)
        return 0
    warm(duckhui.connect()).close()
    with TemporaryDirectory() as folder:
        results = [
            measure(case, Path(folder))
            for case in cases(Path(folder))
            if any(word in f"{case.name} {case.arguments}" for word in arguments.words or [""])
        ]
    header = ["Data", "Options", "Itemsets", "Time", "Peak memory", "Known answer"]
    print_table(header, (row for row, _ in results))
    return int(any(is_wrong for _, is_wrong in results))


if __name__ == "__main__":
    sys.exit(main())
