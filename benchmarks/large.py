"""Data larger than memory: one call that spills, the memory of a line, and a cluster.

Arguments: `spill` with sizes in millions of lines (default: 20 200), `memory` or `cluster`.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import duckhui
from benchmarks.process import Child, run_child
from benchmarks.table import format_bytes, format_ratio, format_seconds, print_table
from duckhui.engine.compiling import compile_kernels

SHARE = 0.003
FILE_MILLIONS = 20
TEXT_IDS = {"basket": "'order-' || basket", "item": "'sku-' || item", "utility": "utility * 0.01"}


def sales(folder: str, millions: int) -> str:
    """Copies of generated lines under other basket numbers, so that each size has a known answer."""
    first, con = Path(folder, "0.parquet"), duckhui.connect()
    con.execute("SET enable_progress_bar = false")
    if not first.exists():
        duckhui.generate(first, baskets=FILE_MILLIONS * 100_500, con=con)
    own = Path(folder, str(millions))
    own.mkdir()
    for copy in range(millions // FILE_MILLIONS):
        if not (file := Path(folder, f"{copy}.parquet")).exists():
            lines = f"SELECT basket + {copy * 10**7} AS basket, item, utility FROM '{first}'"
            con.execute(f"COPY ({lines}) TO '{file}'")
        (own / file.name).hardlink_to(file)
    return f"{own}/*.parquet"


def mined(source: str, limit: str, copies: int, **options: object) -> tuple[Child, float, list]:
    """The child, its seconds in the call, and its rows as of one copy."""
    child = run_child(
        [sys.executable, "-m", __spec__.name, "child", source, limit, json.dumps(options)]
    )
    seconds, rows = json.loads(child.stdout)
    return child, seconds, sorted((items, support / copies) for items, support in rows)


def child(source: str, limit: str, options: str) -> None:
    with duckhui.connect(config={"memory_limit": limit}) as con:
        start = time.perf_counter()
        found = duckhui.mine(source, con=con, min_share=SHARE, **json.loads(options))
        print(
            json.dumps([time.perf_counter() - start, found.select("itemset, support").fetchall()])
        )


def spill(folder: str, sizes: list[int]) -> None:
    rows, last, expected = [], 0.0, mined(sales(folder, FILE_MILLIONS), "19GB", 1)[2]
    for millions in sizes:
        source = (
            f"{folder}/{millions}/*.parquet"
            if millions == FILE_MILLIONS
            else sales(folder, millions)
        )
        process, seconds, found = mined(source, "1GB", millions // FILE_MILLIONS)
        if found != expected:
            raise SystemExit(f"{millions}M lines give another answer than one search of one copy.")
        step = format_ratio(seconds / last) if last else "-"
        rows.append(
            [f"{millions:,}M", format_seconds(seconds), step, format_bytes(process.peak_bytes)]
        )
        print(rows[-1], file=sys.stderr)
        last = seconds
    print_table(["Lines", "Time", "Step", "Peak memory"], rows)


def memory(folder: str) -> None:
    """Sizes on both sides of the one from which lines take the way of the spill."""
    sizes, source, rows = (4, 9, 20, 40), sales(folder, 40), []
    texts = ", ".join(f"{value} AS {name}" for name, value in TEXT_IDS.items())
    for name, columns in (("Integers", "basket, item, utility"), ("Text ids", texts)):
        peaks = []
        for millions in sizes:
            with duckhui.connect() as con:
                con.execute("SET enable_progress_bar = false")
                lines = f"SELECT {columns} FROM '{source}' LIMIT {millions * 10**6}"
                con.execute(f"COPY ({lines}) TO '{folder}/some.parquet'")
            peaks.append(mined(f"{folder}/some.parquet", "19GB", 1)[0].peak_bytes)
        added = ((peaks[b] - peaks[a]) / (sizes[b] - sizes[a]) / 1e6 for a, b in ((0, 1), (0, 3)))
        rows.append([name, *map(format_bytes, peaks), *(f"{each:.0f}" for each in added)])
    header = ["Keys", *(f"{millions}M lines" for millions in sizes)]
    print_table([*header, "Bytes a line from 4M to 9M", "From 4M to 40M"], rows)


def cluster(folder: str, millions: int = 60) -> None:
    from distributed import Client, LocalCluster, get_task_stream

    source, copies = sales(folder, millions), millions // FILE_MILLIONS
    process, local, expected = mined(source, "1GB", copies)
    rows = [
        [
            "No cluster, two threads",
            format_seconds(local),
            format_bytes(process.peak_bytes),
            "-",
            "-",
        ]
    ]
    for count in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=count, **options) as workers, Client(workers) as client:
            client.run(compile_kernels)
            before = sum(client.run(bytes_written).values())
            with get_task_stream(client) as stream:
                where = {"cluster": workers.scheduler_address, "scratch": folder}
                process, seconds, found = mined(source, "1GB", copies, **where)
            written = sum(client.run(bytes_written).values()) - before
        if found != expected:
            raise SystemExit("The cluster gives another answer than one machine.")
        spans = np.array(
            [sum(s["stop"] - s["start"] for s in task["startstops"]) for task in stream.data]
        )
        rows.append([
            f"{count} worker{'s' * (count > 1)} of one thread", format_seconds(seconds),
            format_bytes(process.peak_bytes), f"{written / millions / 1e6:.0f}",
            f"{len(spans)}, {spans.sum():.0f} s in all, the longest {spans.max():.1f} s",
        ])  # fmt: skip
    print_table(
        [f"{millions}M lines", "Time", "Caller's memory", "Bytes shuffled a line", "Tasks"], rows
    )


def bytes_written() -> int:
    import psutil  # Dask depends on it.

    return psutil.Process().io_counters().write_chars


if __name__ == "__main__":
    part, *rest = sys.argv[1:] or ["spill"]
    if part == "child":
        child(*rest)
    else:
        compile_kernels()
        with tempfile.TemporaryDirectory() as own_folder:
            if part == "spill":
                spill(own_folder, [int(size) for size in rest] or [20, 200])
            else:
                {"memory": memory, "cluster": cluster}[part](own_folder)
