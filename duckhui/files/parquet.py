"""Results as Parquet files."""

import re
from pathlib import Path

from duckdb import DuckDBPyRelation

from duckhui.engine.quoting import identifier
from duckhui.files.formats import typed_columns

_HUGE = re.compile(r"\bU?HUGEINT\b")


def write_parquet(relation: DuckDBPyRelation, path: Path) -> None:
    columns = (
        f"{_unrounded(relation, *column)} AS {identifier(name)}"
        for name, column in zip(relation.columns, typed_columns(relation), strict=True)
    )
    relation.project(", ".join(columns)).write_parquet(str(path))


def _unrounded(relation: DuckDBPyRelation, value: str, type_: str) -> str:
    """DuckDB would write a 128-bit integer as a double."""
    if not _HUGE.search(type_):
        return value
    decimal = _HUGE.sub("DECIMAL(38, 0)", type_)
    lost = f"TRY_CAST({value} AS {decimal})::VARCHAR IS DISTINCT FROM {value}::VARCHAR"
    too_long = relation.filter(lost).limit(1).project("1").fetchall()
    return f"{value}::{_HUGE.sub('VARCHAR', type_) if too_long else decimal}"
