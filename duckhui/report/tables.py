"""Results as text for people: the cells of the terminal's table and of the report's."""

import datetime
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

Record = dict[str, Any]

_MOST_MEMBERS = 8  # shown of one itemset
_PERCENTS = ("share", "previous_share", "confidence", "utility_confidence")
_NAMED_BY = {
    "itemset": "labels",
    "antecedent": "antecedent_labels",
    "consequent": "consequent_label",
}
_HIDDEN = {*_NAMED_BY.values(), "item_utilities"}
# Marks of direction, which reorder what follows, and the two characters that XML forbids.
_UNSAFE = frozenset(
    "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff"
)


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]  # A cell may have several lines.
    numeric: list[bool]


def visible(value: Any) -> str:
    """Text with its control characters spelled out, so that none can steer a terminal."""
    return "".join(
        character.encode("unicode_escape").decode()
        if unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp") or character in _UNSAFE
        else character
        for character in str(value)
    )


def names(record: Record, column: str = "itemset") -> list[str]:
    """The labels of a column's items if there are any, or else the items."""
    value = record.get(_NAMED_BY[column], record[column])
    return [visible(each) for each in (value if isinstance(value, list) else [value])]


def joined(texts: Sequence[str], separator: str = " + ") -> str:
    more = len(texts) - _MOST_MEMBERS
    return separator.join([*texts[:_MOST_MEMBERS], f"({more} more)"] if more > 1 else texts)


def _number(column: str, value: float | Decimal) -> str:
    if column in _PERCENTS:
        return f"{value:.2%}"
    if isinstance(value, int):
        return (
            f"{value:,}"
            if "utility" in column or column in ("support", "customers")
            else str(value)
        )
    if column in ("lift", "adjusted_lift"):
        return f"{value:.3g}" if value >= 1e6 else f"{value:,.1f}"
    return f"{value:,.2f}" if value == 0 or abs(float(value)) >= 0.1 else f"{float(value):.3g}"


def _cell(column: str, record: Record) -> str:
    value = record[column]
    if value is None:
        return ""
    if column in _NAMED_BY:
        return joined(names(record, column))
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return _number(column, value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return ("yes" if value else "no") if isinstance(value, bool) else visible(value)


def tabulate(columns: Sequence[str], records: Sequence[Record]) -> Table:
    """A scored itemset gets a line for each member, the one that earns most first."""
    shown = [name for name in columns if name not in _HIDDEN]
    numeric = [
        any(isinstance(record[name], int | float | Decimal) for record in records) for name in shown
    ]
    table = Table(
        [visible(name) for name in shown], [[_cell(n, r) for n in shown] for r in records], numeric
    )
    if {"itemset", "item_utilities"} <= set(columns):
        at = shown.index("itemset")
        table.headings.insert(at + 1, "earns")
        table.numeric.insert(at + 1, True)
        for row, record in zip(table.rows, records, strict=True):
            members = sorted(
                zip(record["item_utilities"], names(record), strict=True), key=lambda m: -m[0]
            )
            earnings = [_number("utility", utility) for utility, _ in members]
            row[at] = joined([name for _, name in members], "\n+ ")
            row.insert(
                at + 1, "\n".join(earnings[: _MOST_MEMBERS + (len(members) == _MOST_MEMBERS + 1)])
            )
    return table
