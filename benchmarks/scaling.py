"""Start-up, overheads, interfaces, threads and growth, mostly on generated data."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.cases import data_folder
from benchmarks.process import run_child
from benchmarks.table import format_bytes, format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, seconds, warm

TINY = "(SELECT i // 5 AS basket, i * 7 % 13 AS item, i % 9 + 1 AS utility FROM range(100) t(i))"
# name: arguments of duckhui.generate, an expression for the item, and the threshold
SHAPES = {
    "dense": ({"baskets": 20_000, "basket_length": 30, "items": 60}, "item", "min_share := 0.03"),
    "sparse": ({"baskets": 300_000, "basket_length": 4, "items": 50_000}, "item", "min_share := 0.0005"),
    "long baskets": ({"baskets": 5000, "basket_length": 200, "items": 20_000}, "item", "min_share := 0.003"),
    "skewed": ({"items": 100_000, "patterns": 20_000}, "floor(100000 / item)", "min_share := 0.002"),
    "500,000 text items": ({"items": 10}, "md5((hash(basket, item) % 500000)::TEXT)", "top_k := 100"),
}  # fmt: skip


def process_seconds(*arguments: object, runs: int = 3) -> str:
    return format_seconds(
        min(run_child([sys.executable, *arguments]).wall_seconds for _ in range(runs))
    )


def start_up(folder: str) -> Iterator[list[str]]:
    connect = "import duckhui; con = duckhui.connect()"
    query = f"{connect}; con.execute(\"FROM hui_mine('{TINY}', min_utility := 60)\").fetchall()"
    yield ["Import and connect", process_seconds("-c", connect)]
    cold = f"import os; os.environ['NUMBA_CACHE_DIR'] = {folder!r}; {query}"
    yield ["The first query ever, with compiling", process_seconds("-c", cold, runs=1)]
    yield ["A small query in a later process", process_seconds("-c", query)]
    yield ["`duckhui --help`", process_seconds("-m", "duckhui", "--help")]
    export = data_folder() / "exports" / "online_retail.csv.gz"
    columns = ["--basket", "InvoiceNo", "--item", "StockCode", "--utility", "Quantity * UnitPrice"]
    yield [
        "`duckhui mine online_retail.csv.gz`",
        process_seconds("-m", "duckhui", "mine", export, *columns),
    ]


def outputs(folder: str) -> Iterator[list[str]]:
    command = ["-m", "duckhui", "mine", data_folder() / "bench" / "mushroom.parquet"]
    for kind in ("parquet", "csv", "json"):
        flags = ["--min-utility", 120_000, "-o", f"{folder}/out.{kind}"]
        yield [f"`-o out.{kind}`", process_seconds(*command, *flags)]


def overheads(con: DuckDBPyConnection) -> Iterator[list[str]]:
    con.execute(f"CREATE TABLE tiny AS {TINY}")
    yield [
        "100 lines, SQL",
        f"{query_seconds(con, 'FROM hui_mine(tiny, top_k := 5)', 20) * 1000:.0f} ms",
    ]
    frame = con.table("tiny").df()
    yield [
        "100 lines, pandas",
        f"{seconds(partial(duckhui.mine, frame, top_k=5), 20) * 1000:.0f} ms",
    ]
    duckhui.generate("small", baskets=20_000, basket_length=4, con=con)
    for name, count, query in (
        ("groups", 10_000, "hui_mine('small', top_k := 3, group_by := 'basket % 10000')"),
        ("windows", 1000, "hui_windows('small', top_k := 3, slide := 20, width := 20)"),
    ):
        yield [
            f"Each of {count:,} {name}",
            f"{query_seconds(con, f'FROM {query}') * 1000 / count:.2f} ms",
        ]
    speed = 10 * 500_000 / seconds(partial(duckhui.generate, baskets=500_000), 1)
    yield ["Generated lines a second", f"{speed / 1e6:.1f} million"]


def shapes(con: DuckDBPyConnection, folder: str) -> Iterator[list[str]]:
    for name, (shape, item, threshold) in SHAPES.items():
        lines = duckhui.generate(con=con, **shape).project(f"basket, {item} AS item, utility")
        lines.write_parquet(path := f"{folder}/shape.parquet")
        option, value = threshold.split(" := ")
        query = f"FROM hui_mine('{path}', {threshold})"
        times = [query_seconds(con, query, 2)]
        for frame in (lines.df(), lines.pl(), lines.to_arrow_table()):
            times.append(
                seconds(partial(duckhui.mine, frame, con=con, **{option: float(value)}), 2)
            )
        flag = "--" + option.replace("_", "-")
        command = process_seconds(
            "-m", "duckhui", "mine", path, flag, value, "-o", f"{folder}/out.parquet", runs=1
        )
        yield [
            name,
            f"{len(con.sql(query).to_arrow_table()):,}",
            *map(format_seconds, times),
            command,
        ]


def threads(con: DuckDBPyConnection) -> Iterator[list[str]]:
    for name, arguments in (
        ("journey_types", "min_utility := 60000, min_support := 30, kind := 'closed'"),
        ("online_retail", "utility := '1', min_utility := 3000"),
    ):
        times = []
        for count in (1, 2):
            con.execute(f"SET threads = {count}")
            times.append(query_seconds(con, f"FROM hui_mine({bench_file(name)}, {arguments})", 1))
        yield [
            f"{name}, `{arguments}`",
            *map(format_seconds, times),
            format_ratio(times[0] / times[1]),
        ]


def growth(folder: str) -> Iterator[list[str]]:
    for baskets in (100_000, 1_000_000):
        duckhui.generate(path := Path(folder, "grown.parquet"), baskets=baskets)
        query = f"FROM hui_mine('{path}', min_share := 0.002)"
        child = run_child([sys.executable, "-m", "benchmarks.peers.duckhui_worker", query])
        best = float(child.stdout.strip("[").partition(",")[0])
        yield [f"{baskets // 100_000}M", format_seconds(best), format_bytes(child.peak_bytes)]


def main() -> None:
    con = warm(duckhui.connect())
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            "start": (["Start-up", "Time"], start_up(folder)),
            "outputs": (["585,013 itemsets from the command line", "Time"], outputs(folder)),
            "overheads": (["Overhead", "Cost"], overheads(con)),
            "shapes": (
                ["Data", "Itemsets", "SQL", "pandas", "Polars", "Arrow", "Command line"],
                shapes(con, folder),
            ),
            "threads": (["Search", "One thread", "Two threads", "Speed-up"], threads(con)),
            "growth": (["Lines", "Time", "Peak memory"], growth(folder)),
        }
        for name in sys.argv[1:] or tables:
            print_table(tables[name][0], list(tables[name][1]))
            print(flush=True)


if __name__ == "__main__":
    main()
