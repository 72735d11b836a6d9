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


def export_whole(case: Case, folder: Path) -> Path:
    with _open_baskets(case) as con:
        return _write(con, "baskets", folder / "whole.txt")


def count_items(case: Case) -> int:
    with _open_source(case) as con:
        return int(con.execute("SELECT count(DISTINCT item) FROM source").fetchall()[0][0])


def _open_source(case: Case) -> duckdb.DuckDBPyConnection:
    con = duckdb.connect()
    con.execute("CREATE TABLE source AS FROM read_parquet(?)", [str(case.file)])
    return con


def _open_baskets(case: Case) -> duckdb.DuckDBPyConnection:
    con = _open_source(case)
    con.execute(BASKETS)
    return con


def _write(con: duckdb.DuckDBPyConnection, baskets: str, target: Path) -> Path:
    lines = con.execute(f"SELECT line FROM {baskets} ORDER BY basket").fetchall()
    target.write_text("".join(f"{line}\n" for (line,) in lines))
    return target
