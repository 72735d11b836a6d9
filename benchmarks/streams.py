"""What a refresh costs: a day of a real shop, and a slide of a window of 3 million baskets."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, seconds, warm

DAILY = {"ts": "ts", "slide": "1 day"}
SHARES = (0.0025, 0.005, 0.01)


def feed(con: DuckDBPyConnection, day: int, with_since: bool) -> float:
    """Append one day of `everything` to `sales`, and time the refresh."""
    today = f"(SELECT min(ts)::DATE + {day - 1} FROM everything)"
    con.execute(f"INSERT INTO sales FROM everything WHERE ts::DATE = {today}")
    since = con.execute(f"SELECT {today} - 35").fetchall()[0][0] if with_since else None
    return seconds(partial(duckhui.refresh, "stream", con=con, since=since), runs=1)


def start(con: DuckDBPyConnection, days: int, **options: object) -> None:
    if duckhui.list_stored(con=con).fetchall():
        duckhui.drop("stream", con=con)
    first_days = f"ts::DATE < (SELECT min(ts)::DATE + {days} FROM everything)"
    con.execute(f"CREATE OR REPLACE TABLE sales AS FROM everything WHERE {first_days}")
    duckhui.create_stream("stream", "sales", con=con, **DAILY, **options)


def daily(con: DuckDBPyConnection) -> None:
    con.execute(f"CREATE TABLE everything AS FROM {bench_file('journey')}")
    rows = []
    for with_since in (False, True):
        medians = []
        for day in (60, 360):
            start(con, day - 4, width="28 days", min_utility=100_000)
            medians.append(
                statistics.median(feed(con, day + step, with_since) for step in range(-3, 4))
            )
        ratio = format_ratio(medians[1] / medians[0])
        rows.append(
            ["with `since`" if with_since else "plain", *map(format_seconds, medians), ratio]
        )
    print_table(["journey, 28 days", "Day 60", "Day 360", "Ratio"], rows)


def large(con: DuckDBPyConnection) -> None:
    duckhui.generate("everything", baskets=3_300_000, start="2024-01-01", days=33, con=con)
    window = "(FROM everything WHERE ts >= ''2024-01-02'' AND ts < ''2024-02-01'')"
    rows = []
    for option, value in [("min_share", share) for share in SHARES] + [("top_k", 100)]:
        query = f"FROM hui_mine('{window}', {option} := {value})"
        afresh = min(query_seconds(con, query, 1) for _ in range(2))
        rows.append([f"`{option} := {value}`", format_seconds(afresh)])
        for algorithm in ("auto", "thui"):
            if (option, algorithm) == ("top_k", "thui"):
                rows[-1] += ["-", "-"]
                continue
            start(con, 30, width="30 days", algorithm=algorithm, **{option: value})
            slide = statistics.median(feed(con, day, False) for day in (31, 32, 33))
            rows[-1] += [format_seconds(slide), format_ratio(afresh / slide)]
    header = ["3M baskets", "`hui_mine`", "One slide", "Speed-up"]
    print_table([*header, "Under `thui`", "Speed-up"], rows)


def main() -> None:
    for benchmark in (daily, large):
        with (
            tempfile.TemporaryDirectory() as folder,
            duckhui.connect(Path(folder, "shop.duckdb")) as con,
        ):
            benchmark(warm(con))
        print(flush=True)


if __name__ == "__main__":
    main()
