"""`levels` beside SPMF's FEACP and CLH-Miner, and the top 100 across journey's four levels.

    python -m benchmarks.hierarchy --spmf spmf.jar

Journey's hierarchy is the shop's own. The other sets have none, so their items get ancestors by
number: ten children to a parent, for two levels.
"""

import argparse
import math
import re
import statistics
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.peers.export import BASKETS
from benchmarks.process import ChildTimeoutError, run_child
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, warm

_PEERS = ("FEACP", "CLHMiner")
_LEVELS = ["type", "category", "department"]
_JVM_SECONDS = 1.0
_MOST_SECONDS = 25.0
_ROUNDING = 1e-5  # FEACP adds up in 32-bit floats, which lose units above 16.7 million.

Rows = dict[frozenset[int], int]


class Case(NamedTuple):
    name: str
    lines: str  # basket, item, utility and the three levels
    min_utility: int


def _journey(condition: str = "true") -> str:
    joined = f"{bench_file('journey')} LEFT JOIN {bench_file('journey_products')} USING (item)"
    return f"SELECT basket, item, utility, {', '.join(_LEVELS)} FROM {joined} WHERE {condition}"


def _by_number(name: str) -> str:
    return f"""
        SELECT *, (dense_rank() OVER (ORDER BY item) - 1) // 10 AS type, type // 10 AS category,
            NULL::INTEGER AS department
        FROM {bench_file(name)}
    """


def _cases() -> list[Case]:
    return [
        Case("journey, 1 to 3 January", _journey("dayofyear(ts) <= 3"), 200_000),
        Case("foodmart", _by_number("foodmart"), 11_000),
        Case("bms", _by_number("bms"), 3_500_000),
    ]


def _export(con: DuckDBPyConnection, folder: Path) -> dict[tuple[str, str], int]:
    """Write SPMF's two files. Returns the number there of each node, by its level and path."""
    numbers: dict[tuple[str, str], int] = {}
    keys = ", ".join(["item", *_LEVELS])
    lineages = con.execute(f"SELECT DISTINCT {keys} FROM source ORDER BY item").fetchall()
    parents = {}
    for item_number, lineage in enumerate(lineages, start=1):  # As `BASKETS` numbers them.
        path, parent = [], None
        for level, name in reversed(list(zip(["item", *_LEVELS], lineage, strict=True))):
            if name is not None:
                path.append(str(name))
                fresh = item_number if level == "item" else 2 * len(lineages) + len(numbers)
                number = numbers.setdefault((level, " > ".join(path)), fresh)
                parents[number], parent = parent, number
    edges = (f"{node},{parent}\n" for node, parent in parents.items() if parent)
    (folder / "taxonomy.txt").write_text("".join(edges))
    con.execute(f"DROP TABLE IF EXISTS baskets; {BASKETS}")
    lines = con.execute("SELECT line FROM baskets ORDER BY basket").fetchall()
    (folder / "baskets.txt").write_text("".join(f"{line}\n" for (line,) in lines))
    return numbers


def _run_peer(
    jar: Path, peer: str, folder: Path, min_utility: int, timeout: float
) -> tuple[float, Rows]:
    """Its clock covers input file to result file, but not starting the JVM."""
    files = folder / "baskets.txt", folder / "found.txt"
    command = [
        "java",
        "-jar",
        jar,
        "run",
        peer,
        *files,
        min_utility,
        "taxonomy.txt",
    ]  # beside the input
    output = run_child(command, timeout + _JVM_SECONDS).stdout
    if not (reported := re.search(r"[Tt]ime\D*(\d+) ms", output)):
        raise SystemExit(f"{peer} reported no time: {' '.join(output.split())[:300]}")
    found = (line.partition("#UTIL:") for line in files[1].read_text().splitlines())
    rows = {frozenset(map(int, items.split())): round(float(u)) for items, _, u in found}
    return int(reported[1]) / 1000, rows


def _compare(con: DuckDBPyConnection, jar: Path, case: Case) -> tuple[list[str], float]:
    con.execute(f"CREATE OR REPLACE TABLE source AS {case.lines}")
    query = f"FROM hui_mine('source', levels := {_LEVELS}, min_utility := {case.min_utility})"
    own, times, cells = query_seconds(con, query), [_MOST_SECONDS], []
    with TemporaryDirectory() as folder:
        numbers = _export(con, Path(folder))
        mined = con.execute(f"SELECT item_levels, item_paths, utility {query}").fetchall()
        rows = {frozenset(numbers[n] for n in zip(*nodes, strict=True)): u for *nodes, u in mined}
        for peer in _PEERS:  # The faster one with the same rows counts, so no slower one finishes.
            try:
                seconds, theirs = _run_peer(jar, peer, Path(folder), case.min_utility, min(times))
            except ChildTimeoutError:
                cells.append(f"over {format_seconds(min(times))}")
                continue
            differing = sum(
                not math.isclose(rows.get(itemset, 0), theirs.get(itemset, 0), rel_tol=_ROUNDING)
                for itemset in rows | theirs
            )
            lacking = len(rows.keys() - theirs.keys())
            verdict = f"{differing:,} rows differ, of which it lacks {lacking:,}"
            if not differing:
                times.append(seconds)
                verdict = "same rows"
            cells.append(f"{format_seconds(seconds)}, {verdict}")
    ratio = min(times) / own
    facts = [case.name, f"{case.min_utility:,}", f"{len(rows):,}", format_seconds(own)]
    return [*facts, *cells, "over " * (len(times) == 1) + format_ratio(ratio)], ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--spmf", type=Path, help="spmf.jar. Without it, only the top 100 is timed."
    )
    jar, con = parser.parse_args().spmf, warm(duckhui.connect())
    if jar:
        rows, ratios = zip(*(_compare(con, jar.resolve(), case) for case in _cases()), strict=True)
        print_table(["Data", "min_utility", "Rows", "duckhui", *_PEERS, "Speed-up"], rows)
        print(f"\nGeometric mean: {format_ratio(statistics.geometric_mean(ratios))}")
    top = f"FROM hui_mine($${f'({_journey()})'}$$, levels := {_LEVELS}, top_k := 100)"
    print(
        f"Top 100 across journey's four levels, from Parquet: {format_seconds(query_seconds(con, top))}"
    )


if __name__ == "__main__":
    main()
