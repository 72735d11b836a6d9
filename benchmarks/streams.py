"""What a refresh costs: a day of a real shop, and a slide of a large generated window."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, seconds, warm

DAILY = {"ts": "ts", "slide": "1 day"}
SHARES = (0.0025, 0.005, 0.01)
# Creating a stream under 'thui' counts every pair in its window, which is slow for 3 million baskets.
BASKETS = {"auto": 3_000_000, "thui": 300_000}


def start(con: DuckDBPyConnection, days: int, streams: dict[str, dict[str, object]]) -> None:
    """Create these streams on `sales`, the first days of `everything`."""
    for name, *_ in duckhui.list_stored(con=con).fetchall():
        duckhui.drop(name, con=con)
    first_days = f"ts::DATE < (SELECT min(ts)::DATE + {days} FROM everything)"
    con.execute(f"CREATE OR REPLACE TABLE sales AS FROM everything WHERE {first_days}")
    for name, options in streams.items():
        duckhui.create_stream(name, "sales", con=con, **DAILY, **options)


def append(con: DuckDBPyConnection, day: int) -> date:
    """One more day of `everything` for `sales`."""
    today: date = con.execute(f"SELECT min(ts)::DATE + {day - 1} FROM everything").fetchall()[0][0]
    con.execute("INSERT INTO sales FROM everything WHERE ts::DATE = ?", [today])
    return today


def refresh_seconds(con: DuckDBPyConnection, name: str, since: date | None = None) -> float:
    return seconds(partial(duckhui.refresh, name, con=con, since=since), runs=1)


def daily(con: DuckDBPyConnection) -> None:
    con.execute(f"CREATE TABLE everything AS FROM {bench_file('journey')}")
    rows = []
    for with_since in (False, True):
        medians = []
        for day in (60, 360):
            start(con, day - 4, {"stream": {"width": "28 days", "min_utility": 100_000}})
            days = (append(con, day + step) for step in range(-3, 4))
            times = (
                refresh_seconds(con, "stream", today - timedelta(35) if with_since else None)
                for today in days
            )
            medians.append(statistics.median(times))
        ratio = format_ratio(medians[1] / medians[0])
        rows.append(
            ["with `since`" if with_since else "plain", *map(format_seconds, medians), ratio]
        )
    print_table(["journey, 28 days", "Day 60", "Day 360", "Ratio"], rows)


def slides(con: DuckDBPyConnection, algorithm: str, baskets: int) -> None:
    """Against that window afresh: by the search, and for 'thui' by that algorithm too."""
    duckhui.generate("everything", baskets=baskets * 33 // 30, start="2024-01-01", days=33, con=con)
    window = "'(FROM everything WHERE ts >= ''2024-01-02'' AND ts < ''2024-02-01'')'"
    cases = [("min_share", share) for share in SHARES]
    calls = {"`hui_mine`": f"hui_mine({window}"}
    if algorithm == "thui":
        by_day = "ts := 'ts', slide := '1 day', width := '30 days', algorithm := 'thui'"
        calls["`hui_windows` under `thui`"] = f"hui_windows({window}, {by_day}"
    else:
        cases.append(("top_k", 100))
    streams: dict[str, dict[str, object]] = {
        f"stream_{number}": {"width": "30 days", "algorithm": algorithm, option: value}
        for number, (option, value) in enumerate(cases)
    }
    start(con, 30, streams)
    days = (append(con, day) for day in (31, 32, 33))
    times = [[refresh_seconds(con, name) for name in streams] for _ in days]
    con.execute(
        f"FROM hui_mine({window}, min_share := 1)"
    ).fetchall()  # The first reading is the slowest.
    rows = []
    for (option, value), own in zip(cases, zip(*times, strict=True), strict=True):
        slide = statistics.median(own)
        rows.append([f"`{option} := {value}`", format_seconds(slide)])
        for call in calls.values():
            afresh = query_seconds(con, f"FROM {call}, {option} := {value})", 1)
            rows[-1] += [format_seconds(afresh), format_ratio(afresh / slide)]
    columns = [title for call in calls for title in (call, "Speed-up")]
    print_table([f"{baskets:,} baskets, `{algorithm}`", "One slide", *columns], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.streams", description=__doc__)
    parser.add_argument("tables", nargs="*", help="any of daily, auto and thui; by default all")
    parser.add_argument("--baskets", type=int, help="in the generated window")
    arguments = parser.parse_args()
    tables: dict[str, Callable[[DuckDBPyConnection], None]] = {"daily": daily}
    for algorithm, baskets in BASKETS.items():
        tables[algorithm] = partial(
            slides, algorithm=algorithm, baskets=arguments.baskets or baskets
        )
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table {min(unknown)}")
    for name in arguments.tables or tables:
        with (
            tempfile.TemporaryDirectory() as folder,
            duckhui.connect(Path(folder, "shop.duckdb")) as con,
        ):
            tables[name](warm(con))
        print(flush=True)


if __name__ == "__main__":
    main()
