"""What the cells of a text file mean. SQL's reader and Python's both follow these rules."""

import enum
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import duckdb

from duckhui.engine.quoting import identifier
from duckhui.errors import DataError
from duckhui.plan.input.expressions import Expression, key_columns
from duckhui.plan.steps import load, render

# A cell that goes on after its closing quote. It shows a TSV file that does not quote at all.
QUOTE_AS_TEXT = r'(?m)(^|\t)"[^"\t\n]+"([^"\t\r\n ]| +[^\t\r\n ])'
TIME_OF_DAY = r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?"


class Use(enum.IntEnum):
    """What a column is for. Of two uses, the later one here decides its type."""

    ANY = enum.auto()  # whatever its values suggest
    NAME = enum.auto()
    NAME_OR_TIME = enum.auto()
    OPERAND = enum.auto()  # a number, a date or a time of day
    NUMBER = enum.auto()
    TIME = enum.auto()


def uses_of(roles: Mapping[str, Expression]) -> dict[str, Use]:
    found = []
    for role, expression in roles.items():
        keys = key_columns({role: expression})
        found += [(Use.ANY, name) for name in expression.uses]
        found += [(Use.OPERAND, name) for name in expression.computes_on]
        if expression.column:
            use = {"utility": Use.NUMBER, "ts": Use.TIME}.get(role, Use.NAME)
            found.append((use, expression.column))
        elif role == "ts" and "strptime" in expression.sql.lower():
            found += [(Use.NAME, name) for name in expression.uses]
        elif keys:
            use = Use.NAME if _takes_text(expression) else Use.NAME_OR_TIME
            found += [(use, name) for name in keys]
    return {name: use for use, name in sorted(found)}


@lru_cache(maxsize=256)
def _takes_text(expression: Expression) -> bool:
    """`left(day, 7)` does, and `dayname(day)` does not."""
    columns = ", ".join(f"NULL::VARCHAR AS {identifier(name)}" for name in expression.uses)
    # Not on the caller's connection, where a failure would end a transaction.
    with duckdb.connect(config={"enable_external_access": False}) as con:
        try:
            con.execute(f"DESCRIBE SELECT {expression.sql} FROM (SELECT {columns})")
        except duckdb.Error as error:
            return not isinstance(error, duckdb.BinderException)
    return True


def tidy(column: str) -> str:
    return render(load("csv.tidy", column=column))


def id_facts(column: str) -> str:
    """An aggregate over tidy cells, for `id_type`."""
    return render(load("csv.id_facts", column=column))


def id_type(name: str, use: Use, facts: Mapping[str, Any]) -> str:
    """Integers if that alters no value, and else text."""
    if use in (Use.NAME, Use.NAME_OR_TIME) and facts["rounded"]:
        raise DataError(
            f"Column {name!r} has {facts['rounded']}, an id that a spreadsheet has rounded, so that "
            "different ids may look the same: export it again, as text."
        )
    return "BIGINT" if facts["integers"] else "VARCHAR"
