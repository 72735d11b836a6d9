"""What the planner may ask about the caller's database."""

import re
from typing import Any, NamedTuple, Protocol

Columns = dict[str, str]  # names and SQL types, in order


class Settings(NamedTuple):
    """Settings of the caller's connection, under their DuckDB names."""

    threads: int
    memory_limit: str
    file_search_path: str
    temp_directory: str
    TimeZone: str
    default_collation: str
    database: str
    schema: str

    @classmethod
    def sql(cls) -> str:
        """An expression for a struct of them all."""
        settings = (f"'{name}': current_setting('{name}')" for name in cls._fields[:-2])
        return f"{{{', '.join(settings)}, database: current_database(), schema: current_schema()}}"

    @property
    def memory_bytes(self) -> int:
        number, _, unit = self.memory_limit.partition(" ")
        units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]
        return int(float(number) * 1024 ** units.index(unit)) if unit in units else 2**62


class Binder(Protocol):
    settings: Settings
    connection: int  # by which a UDF can get a cursor

    def describe(self, query: str, expression: str) -> str:
        """The text of an expression that depends only on the types of the query's row, _hui_row.

        The query is bound in the caller's connection, and is not run.
        """

    def ask(self, query: str) -> list[Any]:
        """The one row, in JSON's types, of a query that reads only files or committed tables."""


_TOKEN = re.compile(r"""  "(?:[^"]|"")*"  |  '(?:[^']|'')*'  |  [^"'(),]+  |  .  """, re.X | re.S)
_FIELD = re.compile(r"""  \s* (?: "((?:[^"]|"")*)" | (\S+) ) \s* (.*)  """, re.X | re.S)
_UNNAMED = re.compile(r"\w+(?:$|[(\[]| WITH TIME ZONE)")


def _field_texts(struct_type: str) -> list[str]:
    """Splits `STRUCT(a INTEGER, b DECIMAL(9,2))` at its own commas."""
    fields, depth = [""], 0
    for token in _TOKEN.findall(struct_type[struct_type.index("(") + 1 : -1]):
        depth += (token == "(") - (token == ")")
        if token == "," and depth == 0:
            fields.append("")
        else:
            fields[-1] += token
    return fields


def struct_columns(struct_type: str) -> Columns:
    matches = (_FIELD.findall(field)[0] for field in _field_texts(struct_type))
    return {bare or quoted.replace('""', '"'): type_ for quoted, bare, type_ in matches}


def field_types(struct_type: str) -> list[str]:
    """Also of a struct whose fields have no names."""
    texts = [text.strip() for text in _field_texts(struct_type)]
    if struct_type.startswith("TUPLE(") or any(_UNNAMED.match(text) for text in texts):
        return texts
    return list(struct_columns(struct_type).values())


def columns_of(binder: Binder, query: str) -> Columns:
    return struct_columns(binder.describe(query, "typeof(_hui_row)"))


def is_struct(type_: str) -> bool:
    return type_.startswith(("STRUCT(", "TUPLE(")) and type_.endswith(")")


def is_nested(type_: str) -> bool:
    return type_.endswith("]") or type_.startswith(("STRUCT(", "TUPLE(", "MAP("))


def is_integer(type_: str) -> bool:
    return re.fullmatch("U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)", type_) is not None


def decimal_scale(type_: str) -> int | None:
    match = re.fullmatch(r"DECIMAL\(\d+, ?(\d+)\)", type_)
    return int(match[1]) if match else None


def is_number(type_: str) -> bool:
    return is_integer(type_) or type_ in ("FLOAT", "DOUBLE") or decimal_scale(type_) is not None


def is_time(type_: str) -> bool:
    return re.fullmatch("DATE|TIMESTAMP(_S|_MS|_NS|TZ_NS| WITH TIME ZONE)?", type_) is not None
