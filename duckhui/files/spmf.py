"""SPMF's utility format, which PAMI reads too: `1 2 3:total:u1 u2 u3[:time]` for each basket."""

import re
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection

from duckhui.plan.steps import load, render

_DATA_LINE = re.compile(r"[^#%@\s].*")
_TRANSACTION = re.compile(r"[\d \t]+:\s*[-\d.eE]+\s*:[-\d.eE \t]+(:\s*\d+\s*)?")
_NAME_LINE = re.compile(r"^@ITEM=(\d+)=(.*)", re.M)


def is_spmf(path: Path) -> bool:
    with path.open(encoding="utf-8") as lines:
        first = next(filter(None, map(_DATA_LINE.match, lines)), None)
    return first is not None and _TRANSACTION.fullmatch(first[0]) is not None


def read_spmf(con: DuckDBPyConnection, text: str) -> pa.Table:
    """basket, item and utility, with ts and label where the file has them."""
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] not in "#%@"]
    con.register("spmf_text", pa.table({"line": lines}))
    table = con.sql(render(load("spmf.read"))).to_arrow_table()
    if table["ts"].null_count == table.num_rows:
        table = table.drop_columns("ts")
    if names := {int(number): name for number, name in _NAME_LINE.findall(text)}:
        labels = pa.array(map(names.get, table["item"].to_pylist()), pa.string())
        table = table.append_column("label", labels)
    return table
