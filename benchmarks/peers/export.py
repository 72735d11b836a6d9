"""Write a case's data in SPMF's text format, which every peer reads. None of this is timed."""

from pathlib import Path

import duckdb

from benchmarks.cases import Case

# Peers size arrays by the largest item, so dense numbers show them at their best.
BASKETS = """
    CREATE TABLE baskets AS
    WITH lines AS (
        SELECT basket, dense_rank() OVER (ORDER BY item) AS item_number, sum(utility) AS utility
        FROM source
        GROUP BY basket, item
    )
    SELECT basket, concat_ws(
        ':',
        string_agg(item_number, ' ' ORDER BY item_number),
        sum(utility),
        string_agg(utility, ' ' ORDER BY item_number)
    ) AS line
    FROM lines
    GROUP BY basket
"""

# Numbered from 0. Time partitions are numbered by the calendar, so those without sales count.
PARTITIONS_BY_COUNT = """
    CREATE TABLE partitions AS
    SELECT basket, (row_number() OVER (ORDER BY basket) - 1) // {slide} AS part FROM baskets
"""
PARTITIONS_BY_TIME = """
    CREATE TABLE partitions AS
    WITH starts AS (
        SELECT basket, time_bucket(INTERVAL {slide}, min(COLUMNS([{ts}]))) AS start
        FROM source
        GROUP BY basket
    )
    SELECT basket, CAST(epoch(start - min(start) OVER ()) / epoch(INTERVAL {slide}) AS INT) AS part
    FROM starts
"""


def export_whole(case: Case, folder: Path) -> Path:
    with _open_baskets(case) as con:
        return _write(con, "baskets", folder / "whole.txt")


def export_windows(case: Case, folder: Path) -> list[Path]:
    """One file for each window that `hui_windows` mines. Slides must be of a fixed length."""
    if "ts" in case.options:
        partitions, ratio = PARTITIONS_BY_TIME, "epoch(INTERVAL {width}) / epoch(INTERVAL {slide})"
    else:
        partitions, ratio = PARTITIONS_BY_COUNT, "{width} / {slide}"
    with _open_baskets(case) as con:
        con.execute(partitions.format_map(case.options))
        span = _number(con, f"SELECT {ratio.format_map(case.options)}")
        partition_count = _number(con, "SELECT max(part) + 1 FROM partitions")
        return [
            _write(
                con,
                "baskets JOIN partitions USING (basket) "
                f"WHERE part BETWEEN {first} AND {first + span - 1}",
                folder / f"window{first}.txt",
            )
            for first in range(max(partition_count - span, 0) + 1)
        ]


def count_items(case: Case) -> int:
    with _open_source(case) as con:
        return _number(con, "SELECT count(DISTINCT item) FROM source")


def _number(con: duckdb.DuckDBPyConnection, query: str) -> int:
    return int(con.execute(query).fetchall()[0][0])


def _open_source(case: Case) -> duckdb.DuckDBPyConnection:
    con = duckdb.connect()
    con.execute(f"CREATE TABLE source AS FROM {case.relation}")
    return con


def _open_baskets(case: Case) -> duckdb.DuckDBPyConnection:
    con = _open_source(case)
    con.execute(BASKETS)
    return con


def _write(con: duckdb.DuckDBPyConnection, baskets: str, target: Path) -> Path:
    lines = con.execute(f"SELECT line FROM {baskets} ORDER BY basket").fetchall()
    target.write_text("".join(f"{line}\n" for (line,) in lines))
    return target
