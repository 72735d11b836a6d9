"""Time measure := 'average' beside SPMF's EHAUPM, and check that both give the same rows.

Run with `python -m benchmarks.average SPMF_JAR`.
"""

import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.cases import Answer, Case, data_folder
from benchmarks.peers.export import export_whole
from benchmarks.peers.miners import reported_seconds
from benchmarks.process import run_child
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import query_seconds

# No average here reaches ten million, from which Java prints an exponent.
THRESHOLDS = {"foodmart": 1000, "mushroom": 60_000, "ecommerce": 200_000}
WANTED_RATIO = 10
TIMEOUT_SECONDS = 300


def averages(con: DuckDBPyConnection, case: Case) -> dict[frozenset[int], float]:
    """Under the item numbers of the exported file."""
    items = con.sql(f"SELECT DISTINCT item FROM {case.relation} ORDER BY item").fetchall()
    numbers = {item: number for number, (item,) in enumerate(items, start=1)}
    rows = con.sql(f"SELECT itemset, average_utility {case.query}").fetchall()
    return {frozenset(numbers[item] for item in itemset): average for itemset, average in rows}


def has_rows(text: str, rows: dict[frozenset[int], float]) -> bool:
    """EHAUPM ends no line, so only the expected average shows where the next itemset starts."""
    left = dict(rows)
    items, *rest = text.split("#AUTIL: ")
    for part in rest:
        average = left.pop(frozenset(map(int, items.split())), None)
        if average is None or not part.startswith(repr(average)):
            return False
        items = part.removeprefix(repr(average))
    return not left and not items.strip()


def main(jar: Path) -> int:
    table, ratios, all_same = [], [], True
    for name, threshold in THRESHOLDS.items():
        file, arguments = data_folder() / "bench" / f"{name}.parquet", f"min_utility := {threshold}"
        case = Case(
            file, "hui_mine", f"measure := 'average', {arguments}", Answer(None, None, None)
        )
        with duckhui.connect() as con:
            rows = averages(con, case)  # This also loads the kernels.
            own = query_seconds(con, case.query, runs=5)
        with TemporaryDirectory() as folder:
            source, result = export_whole(case, Path(folder)), Path(folder, "result.txt")
            command = ["java", "-jar", jar, "run", "EHAUPM", source, result, threshold]
            peer = reported_seconds(run_child(command, TIMEOUT_SECONDS))
            is_same = has_rows(result.read_text(), rows)
        ratios.append(peer / own)
        all_same &= is_same
        times = *map(format_seconds, (own, peer)), format_ratio(ratios[-1])
        table.append([name, f"{threshold:,}", f"{len(rows):,}", *times, "yes" if is_same else "NO"])
    header = ["Data", "min_utility", "Rows", "duckhui", "SPMF EHAUPM", "Ratio", "Same rows"]
    print_table(header, table)
    mean = statistics.geometric_mean(ratios)
    print(f"\nGeometric mean: {format_ratio(mean)}")
    return int(not all_same or mean < WANTED_RATIO)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
