"""Tables 4 and 5 of the THUI-Mine paper, and its comparison of times, on data generated alike.

Then THUI-Mine on the window cases of public data.
"""

import math
from functools import partial

import duckdb

import duckhui
from benchmarks.cases import Answer, Case, agrees, load_cases
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import seconds, warm

ITEMS = 1000
SHARES = (0.002, 0.003, 0.004, 0.006, 0.008, 0.01)
WINDOWS = "'sales', slide := 10000, width := 30000"  # d10K, and a window of 30K
HEADER = ["Threshold", "THUI-Mine pairs", "Two-Phase pairs", "All pairs"]
HEADER += ["`thui`", "`two_phase`", "`two_phase` / `thui`", "`coui`"]


def measure(con: duckdb.DuckDBPyConnection, share: float) -> list[str]:
    arguments = f"{WINDOWS}, min_share := {share}"
    # A window's candidate pairs, on average. Two-Phase pairs up all items of high TWU.
    pairs = f"""
        SELECT
            (SELECT count(*) / 8 FROM hui_filter({arguments})),
            coalesce(sum(generated * (generated - 1) // 2), 0) / 8
        FROM hui_candidates({arguments}, max_length := 1)
    """
    counts = [*con.execute(pairs).fetchall()[0], math.comb(ITEMS, 2)]
    times: dict[str, float] = {}
    answers = set()
    for algorithm in ("thui", "two_phase", "coui"):
        query = f"CREATE OR REPLACE TABLE found AS FROM hui_windows({arguments}, algorithm := '{algorithm}')"
        try:
            times[algorithm] = seconds(partial(con.execute, query), runs=1)
        except duckdb.InvalidInputException as error:
            if "too many candidates" not in str(error):
                raise
        else:
            answers.add(con.execute("SELECT count(*), sum(hash(found)) FROM found").fetchall()[0])
    if len(answers) != 1:
        raise SystemExit(f"The algorithms disagree at min_share {share}.")
    thui, two_phase, coui = (
        format_seconds(times[name]) if name in times else "refused"
        for name in ("thui", "two_phase", "coui")
    )
    ratio = format_ratio(times["two_phase"] / times["thui"]) if len(times) == 3 else "-"
    return [f"{share:.1%}", *(f"{count:,.0f}" for count in counts), thui, two_phase, ratio, coui]


def measure_case(con: duckdb.DuckDBPyConnection, case: Case) -> list[str]:
    query = case._replace(arguments=f"{case.arguments}, algorithm := 'thui'").query
    spent = seconds(partial(con.execute, f"CREATE OR REPLACE TABLE found AS {query}"), runs=1)
    sums = con.execute("SELECT count(*), sum(utility), sum(len(itemset)) FROM found").fetchall()[0]
    if not agrees(Answer(*sums), case.expected):
        raise SystemExit(f"The answer for {case.name} is wrong.")
    return [case.name, f"{sums[0]:,}", format_seconds(spent)]


def main() -> None:
    for basket_length in (10, 20):
        with warm(duckhui.connect()) as con:
            duckhui.generate(
                "sales", basket_length=basket_length, pattern_length=6, items=ITEMS, con=con
            )
            print(f"## T{basket_length}.I6.D100K.d10K\n")
            print_table(HEADER, [measure(con, share) for share in SHARES])
            print(flush=True)
    with warm(duckhui.connect()) as con:
        cases = (case for case in load_cases() if case.function == "hui_windows")
        print_table(["Case", "Itemsets", "`thui`"], (measure_case(con, case) for case in cases))


if __name__ == "__main__":
    main()
