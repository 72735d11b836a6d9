"""Tables 4 and 5 of the THUI-Mine paper, and its comparison of times, on data generated alike.

Then THUI-Mine on the window cases of public data.
"""

import argparse
import math
import statistics
from functools import partial

import duckdb

import duckhui
from benchmarks.cases import Answer, Case, agrees, load_cases
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import seconds, warm

ITEMS = 1000
SHARES = (0.002, 0.003, 0.004, 0.006, 0.008, 0.01)
SLIDE, WIDTH = 10_000, 30_000
BASKETS = 50_000  # The paper's 100,000 give more windows of the same size, in over three minutes.
HEADER = ["Threshold", "THUI-Mine pairs", "Two-Phase pairs", "All pairs"]
HEADER += ["`thui`", "`two_phase`", "`two_phase` / `thui`", "`coui`"]


def measure(con: duckdb.DuckDBPyConnection, share: float, windows: int) -> tuple[list[str], float]:
    """The row of the table, and its ratio."""
    arguments = f"'sales', slide := {SLIDE}, width := {WIDTH}, min_share := {share}"
    # A window's candidate pairs, on average. Two-Phase pairs up all items of high TWU.
    pairs = f"""
        SELECT
            (SELECT count(*) / {windows} FROM hui_filter({arguments})),
            coalesce(sum(generated * (generated - 1) // 2), 0) / {windows}
        FROM hui_candidates({arguments}, max_length := 1)
    """
    counts = [*con.execute(pairs).fetchall()[0], math.comb(ITEMS, 2)]
    times: dict[str, float] = {}
    answers = set()
    for algorithm in ("thui", "two_phase", "coui"):
        query = f"CREATE OR REPLACE TABLE found AS FROM hui_windows({arguments}, algorithm := '{algorithm}')"
        times[algorithm] = seconds(partial(con.execute, query), runs=1)
        answers.add(con.execute("SELECT count(*), sum(hash(found)) FROM found").fetchall()[0])
    if len(answers) != 1:
        raise SystemExit(f"The algorithms disagree at min_share {share}.")
    thui, two_phase, coui = map(format_seconds, times.values())
    ratio = times["two_phase"] / times["thui"]
    row = [f"{share:.1%}", *(f"{count:,.0f}" for count in counts)]
    return [*row, thui, two_phase, format_ratio(ratio), coui], ratio


def measure_case(con: duckdb.DuckDBPyConnection, case: Case) -> list[str]:
    query = case._replace(arguments=f"{case.arguments}, algorithm := 'thui'").query
    spent = seconds(partial(con.execute, f"CREATE OR REPLACE TABLE found AS {query}"), runs=1)
    sums = con.execute("SELECT count(*), sum(utility), sum(len(itemset)) FROM found").fetchall()[0]
    if not agrees(Answer(*sums), case.expected):
        raise SystemExit(f"The answer for {case.name} is wrong.")
    return [case.name, f"{sums[0]:,}", format_seconds(spent)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.thui_paper", description=__doc__)
    parser.add_argument("--baskets", type=int, default=BASKETS, help="the paper has 100000")
    baskets = parser.parse_args().baskets
    windows = 1 + math.ceil(max(baskets - WIDTH, 0) / SLIDE)
    ratios: list[float] = []
    for length in (10, 20):
        with warm(duckhui.connect()) as con:
            shape = {"basket_length": length, "pattern_length": 6, "items": ITEMS}
            duckhui.generate("sales", baskets=baskets, con=con, **shape)
            print(f"## T{length}.I6.D{baskets // 1000}K.d10K\n")
            rows, own = zip(*(measure(con, share, windows) for share in SHARES), strict=True)
            ratios += own
            print_table(HEADER, rows)
            print(flush=True)
    print(f"Geometric mean: {format_ratio(statistics.geometric_mean(ratios))}\n")
    with warm(duckhui.connect()) as con:
        cases = (case for case in load_cases() if case.function == "hui_windows")
        print_table(["Case", "Itemsets", "`thui`"], (measure_case(con, case) for case in cases))


if __name__ == "__main__":
    main()
