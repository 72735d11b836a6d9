"""A CSV file as a source: read as text, then typed by every one of its values."""

from collections.abc import Mapping, Sized
from typing import Any

from duckhui.engine.quoting import identifier, literal
from duckhui.errors import DataError
from duckhui.plan.binder import Binder, Columns
from duckhui.plan.input import cells
from duckhui.plan.input.cells import Use
from duckhui.plan.input.expressions import Expression
from duckhui.plan.steps import load, render

CURE = "load the file with duckhui.read"


def as_text(path: str) -> str:
    """For the names of the columns only: it leaves out the rows that it cannot read."""
    return _read(path, '"', ", ignore_errors = true")


def _read(path: str, quote: str, more: str = "") -> str:
    # Only the delimiter is left to DuckDB. It would also guess that the order #1001 is a comment,
    # that ' is a quote or that the first rows are a title, and so lose rows without an error.
    fixed = f"header = true, skip = 0, comment = '', quote = '{quote}', escape = '{quote}'"
    return f"read_csv({literal(path)}, all_varchar = true, union_by_name = true, {fixed}{more})"


def _quote_of(path: str, binder: Binder) -> str:
    lines = f"""read_csv({literal(path)}, auto_detect = false, columns = {{line: 'VARCHAR'}},
        delim = '\x1f', quote = '', escape = '', header = false, strict_mode = false,
        ignore_errors = true, filename = true)"""
    if not binder.ask(f"SELECT (SELECT contains(line, chr(9)) FROM {lines} LIMIT 1)")[0]:
        return '"'
    quotes = load("csv.quotes", lines=lines, quote_as_text=literal(cells.QUOTE_AS_TEXT))
    as_text, enclosing = binder.ask(render(quotes))
    if as_text and enclosing:
        raise DataError(f"Quotes are text in some of {path}, and enclose cells in others: {CURE}.")
    return "" if as_text else '"'


def check_split(path: str, columns: Sized) -> None:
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
    relation = _read(path, _quote_of(path, binder))
    check_split(path, binder.ask(f"SELECT list(column_name) FROM (DESCRIBE FROM {relation})")[0])
    uses = dict(sorted(cells.uses_of(expressions).items()))
    if not uses:
        return relation, {}
    columns = list(map(identifier, uses))
    tidied = ", ".join(f"{cells.tidy(column)} AS {column}" for column in columns)
    profiles = ", ".join(_profile(identifier(name), use) for name, use in uses.items())
    slots = {"profiles": profiles, "tidied": tidied, "columns": ", ".join(columns)}
    types, casts = {}, []
    answers = binder.ask(render(load("csv.profiles", relation=relation, **slots)))
    for name, column, profile in zip(uses, columns, answers, strict=True):
        types[name] = _type_of(name, uses[name], profile)
        if types[name] == "DOUBLE" and profile["dots_may_group"] and profile["dotted"]:
            _refuse_if_european(path, name, profile["dotted"], binder)
        casts.append(f"{_typed(column, types[name])} AS {column}")
    return f"(SELECT * REPLACE ({', '.join(casts)}) FROM {relation})", types


def _profile(column: str, use: Use) -> str:
    ids = cells.id_facts(column)
    if use == Use.NAME:
        return f"{{ids: {ids}}}"
    return render(load("csv.profile", column=column, ids=ids, time_of_day=cells.TIME_OF_DAY))


def _typed(column: str, type_: str) -> str:
    """A cell that casts as it stands is not tidied first."""
    tidy = cells.tidy(column)
    if type_ == "VARCHAR":
        return tidy
    if type_ == "BIGINT":
        return render(load("csv.integer", column=column, tidy=tidy))
    return f"coalesce(TRY_CAST({column} AS {type_}), {tidy}::{type_})"


def _type_of(name: str, use: Use, profile: Mapping[str, Any]) -> str:
    as_id = cells.id_type(name, use, profile["ids"])
    if use == Use.NAME or as_id == "BIGINT":
        return as_id
    if use != Use.NAME_OR_TIME and profile["numbers"]:
        return "DOUBLE"
    if profile["times"] and profile["days"] and use in (Use.OPERAND, Use.NAME_OR_TIME):
        return "DATE"
    if profile["times"]:
        return "TIMESTAMP WITH TIME ZONE" if profile["zoned"] else "TIMESTAMP"
    return "TIME" if profile["clocks"] and use in (Use.OPERAND, Use.NAME_OR_TIME) else as_id


def _refuse_if_european(path: str, name: str, example: str, binder: Binder) -> None:
    """Where commas do not separate the fields, they may mark decimals, and dots thousands."""
    (first_file,) = binder.ask(f"SELECT min(file) FROM glob({literal(path)})")
    (delimiter,) = binder.ask(f"SELECT Delimiter FROM sniff_csv({literal(first_file)})")
    if delimiter != ",":
        raise DataError(
            f"In column {name!r}, the dot of {example} could mark decimals or thousands: {CURE}."
        )
