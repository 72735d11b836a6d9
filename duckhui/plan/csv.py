"""A CSV file as a source: read as text, then typed by every one of its values."""

from collections.abc import Mapping
from typing import Any

from duckhui.errors import DataError
from duckhui.plan.binder import Binder, Columns
from duckhui.plan.expressions import Expression, key_columns
from duckhui.plan.pipeline import identifier, literal, render

CURE = "load the file with duckhui.read"


def as_text(path: str) -> str:
    # Only the delimiter is left to DuckDB. It would also guess that the order #1001 is a comment,
    # that ' is a quote or that the first rows are a title, and so lose rows without an error.
    fixed = """header = true, skip = 0, comment = '', quote = '"', escape = '"'"""
    return f"read_csv({literal(path)}, all_varchar = true, union_by_name = true, {fixed})"


def check_split(path: str, columns: Columns) -> None:
    """Where no delimiter fits every row, DuckDB reads each line as one field."""
    if len(columns) == 1:
        raise DataError(
            f"{path} reads as one column, so its rows differ in their number of fields, or it "
            f"starts with a title: correct it, or {CURE}."
        )


def with_types(
    path: str, expressions: Mapping[str, Expression], binder: Binder
) -> tuple[str, Columns]:
    """The file with types for the columns that these roles use, and those types."""
    names = sorted({name for expression in expressions.values() for name in expression.uses})
    keys = key_columns(expressions)
    profiles = [render("input/csv_profile", column=identifier(name)) for name in names]
    if not profiles:
        return as_text(path), {}
    types, casts = {}, []
    for name, profile in zip(
        names, binder.ask(f"SELECT {', '.join(profiles)} FROM {as_text(path)}"), strict=True
    ):
        types[name] = _type_of(profile, name in keys)
        if types[name] == "DOUBLE" and profile["dots_may_group"] and profile["dotted"]:
            _refuse_if_european(path, name, profile["dotted"], binder)
        column = identifier(name)
        cast = f"{column}::{types[name]}"
        if types[name] == "BIGINT":
            cast = render("input/csv_integer", column=column)
        casts.append(f"{cast} AS {column}")
    return f"(SELECT * REPLACE ({', '.join(casts)}) FROM {as_text(path)})", types


def _type_of(profile: Mapping[str, Any], is_key: bool) -> str:
    if profile["integers"]:
        return "BIGINT"
    if not is_key and profile["numbers"]:
        return "DOUBLE"
    if not is_key and profile["times"]:
        return "TIMESTAMP WITH TIME ZONE" if profile["zoned"] else "TIMESTAMP"
    return "VARCHAR"


def _refuse_if_european(path: str, name: str, example: str, binder: Binder) -> None:
    """Where commas do not separate the fields, they may mark decimals, and dots thousands."""
    (first_file,) = binder.ask(f"SELECT min(file) FROM glob({literal(path)})")
    (delimiter,) = binder.ask(f"SELECT Delimiter FROM sniff_csv({literal(first_file)})")
    if delimiter != ",":
        raise DataError(
            f"In column {name!r}, the dot of {example} could mark decimals or thousands: {CURE}."
        )
