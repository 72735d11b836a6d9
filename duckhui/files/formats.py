"""Results as CSV, JSON or SPMF text. DuckDB makes the lines, several times faster than Python."""

import re
from collections.abc import Callable, Iterator

from duckdb import DuckDBPyRelation

from duckhui.engine.quoting import literal
from duckhui.errors import OptionError
from duckhui.plan.binder import decimal_scale, is_integer, is_number

_BATCH_ROWS = 50_000
_LONG_INTEGER = re.compile(r"\bU?HUGEINT\b|\bDECIMAL\((1[6-9]|[23]\d), ?0\)")


def lines_of(relation: DuckDBPyRelation, line: str, ending: str = "chr(10)") -> Iterator[bytes]:
    """The text of one SQL expression for each row, in large pieces."""
    for batch in relation.project(f"encode(concat({line}, {ending}))").arrow(_BATCH_ROWS):
        yield b"".join(batch.column(0).to_pylist())


def typed_columns(relation: DuckDBPyRelation) -> list[tuple[str, str]]:
    """By position, since a query's names may repeat."""
    return [(f"#{place}", str(type_)) for place, type_ in enumerate(relation.types, start=1)]


def is_nested(type_: str) -> bool:
    return type_.endswith("]") or type_.startswith(("STRUCT(", "TUPLE(", "MAP("))


def as_json(value: str, type_: str) -> str:
    """to_json would round a long number to a double."""
    element = type_.removesuffix("[]")
    if is_integer(element) or decimal_scale(element) is not None:
        text = f"{value}::VARCHAR"
        return text if element == type_ else f"replace({text}, 'NULL', 'null')"
    if _LONG_INTEGER.search(type_):
        value = f"{value}::{_LONG_INTEGER.sub('VARCHAR', type_)}"
    return f"to_json({value})::VARCHAR"


def _csv_field(value: str, type_: str) -> str:
    if is_number(type_):
        return value
    if is_nested(type_):
        return _quoted(as_json(value, type_))
    # The leading quote keeps a spreadsheet from running the text as a formula.
    text = rf"regexp_replace({value}::VARCHAR, '^[-=+@\t\r]', '''\0')"
    needs_quotes = rf"""regexp_matches({value}::VARCHAR, '^$|[",\r\n]')"""
    return f"CASE WHEN {needs_quotes} THEN {_quoted(text)} ELSE {text} END"


def _quoted(text: str) -> str:
    return f"""'"' || replace({text}, '"', '""') || '"'"""


def _csv(relation: DuckDBPyRelation) -> Iterator[bytes]:
    one_row = relation.limit(0).aggregate("count(*)")
    names = [(literal(name), "VARCHAR") for name in relation.columns]
    for rows, columns in ((one_row, names), (relation, typed_columns(relation))):
        yield from lines_of(rows, ", ',', ".join(_csv_field(*column) for column in columns))


def _json(relation: DuckDBPyRelation) -> Iterator[bytes]:
    fields = (
        f"to_json({literal(name)})::VARCHAR, ': ', coalesce({as_json(*column)}, 'null')"
        for name, column in zip(relation.columns, typed_columns(relation), strict=True)
    )
    line = "',', chr(10), '{', " + ", ', ', ".join(fields)
    pieces = lines_of(relation, line, ending="'}'")
    yield b"[" + next(pieces, b"").removeprefix(b",")
    yield from pieces
    yield b"\n]\n"


def _spmf(relation: DuckDBPyRelation) -> Iterator[bytes]:
    if relation.columns[:2] != ["itemset", "utility"]:
        raise OptionError(
            "SPMF's format holds plain itemsets only: use csv or json for this result."
        )
    if is_integer(str(relation.types[0]).removesuffix("[]")):
        items = "replace(trim(itemset::VARCHAR, '[]'), ',', '')"
    else:
        word = r"if(regexp_full_match(text, '[\pL\pN_.-]+'), text, to_json(text)::VARCHAR)"
        items = f"array_to_string(list_transform(itemset::VARCHAR[], lambda text: {word}), ' ')"
    return lines_of(relation, f"{items}, ' #UTIL: ', utility")


FORMATS: dict[str, Callable[[DuckDBPyRelation], Iterator[bytes]]] = {
    "csv": _csv,
    "json": _json,
    "spmf": _spmf,
}
