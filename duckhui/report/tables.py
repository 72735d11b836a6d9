"""Results as text for people: the cells of the terminal's table and of the report's."""

import datetime
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from duckhui.report.wording import MEASURES

Record = dict[str, Any]

NAMED_BY = {
    "itemset": "labels",
    "antecedent": "antecedent_labels",
    "consequent": "consequent_label",
    "item": "item_label",
}
_MOST_MEMBERS = 8  # shown of one itemset, where room is short
_HIDDEN = {*NAMED_BY.values(), "item_utilities", "item_levels", "item_paths"}
_ONLY_IN_FILES = {"expected_support", "p_value", "top_basket_share", "top_customer_share"}
_NOT_BESIDE_CONTRAST = {"contrast_p_value", "share", "excess_utility"}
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


def records_of(relation: Any) -> list[Record]:
    columns = relation.columns
    return [dict(zip(columns, row, strict=True)) for row in relation.fetchall()]


def listed(record: Record, column: str) -> list[Any]:
    """A consequent or a suggestion is one item, even if that is a list."""
    is_one = column in ("consequent", "consequent_label", "item", "item_label")
    return [record[column]] if is_one else list(record[column])


def names(record: Record, column: str = "itemset") -> list[str]:
    """The labels of a column's items if there are any, or else the items."""
    labels = NAMED_BY[column]
    texts = listed(record, labels if labels in record else column)
    if "item_paths" in record:  # A type such as 'Premium' means nothing without its ancestors.
        paths = zip(record["item_paths"], record[column], strict=True)
        homes = (path.removesuffix(name).removesuffix(" > ") for path, name in paths)
        texts = [f"{t} (in {home})" if home else t for t, home in zip(texts, homes, strict=True)]
    return [visible(each) for each in texts]


def members(record: Record) -> list[tuple[str, Any]]:
    """Each name with what it earns, most first, or with None if the record does not say."""
    if "item_utilities" not in record:
        return [(name, None) for name in names(record)]
    pairs = zip(names(record), record["item_utilities"], strict=True)
    return sorted(pairs, key=lambda pair: -pair[1])


def joined(texts: Sequence[str], separator: str = " + ", most: int = _MOST_MEMBERS) -> str:
    more = len(texts) - most
    return separator.join([*texts[:most], f"({more} more)"] if more > 1 else texts)


def number(column: str, value: float | Decimal) -> str:
    form = MEASURES[column].form if column in MEASURES else None
    if form == "percent":
        return f"{value:.2%}"
    if form == "rate":  # Two digits, since those elsewhere are often tiny.
        return f"{Decimal(f'{100 * value:.2g}'):f}%"
    if isinstance(value, int):
        return f"{value:,}" if form not in (None, "text") else str(value)
    if form == "ratio":
        return "over a million" if value > 1e6 else f"{value:,.1f}"
    return f"{value:,.2f}" if value == 0 or abs(float(value)) >= 0.1 else f"{float(value):.3g}"


def group_name(value: Any) -> str:
    if value is None:
        return "(no value)"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return ("yes" if value else "no") if isinstance(value, bool) else visible(value) or "(empty)"


def cell(column: str, record: Record, most: int = _MOST_MEMBERS) -> str:
    value = record[column]
    if value in (None, ""):
        return ""
    if column == "itemset":
        return joined([name for name, _ in members(record)], most=most)
    if column in NAMED_BY and (column != "item" or "antecedent" in record):  # Else it is a group.
        return joined(names(record, column), most=most)
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return number(column, value)
    return group_name(value)


def tabulate(
    columns: Sequence[str],
    records: Sequence[Record],
    groups: Sequence[str] = (),
    most: int = _MOST_MEMBERS,
) -> Table:
    """A scored itemset gets a line for each member, the one that earns most first."""
    hidden = _HIDDEN | _ONLY_IN_FILES
    if "contrast_utility" in columns:
        hidden |= _NOT_BESIDE_CONTRAST
    shown = [name for name in columns if name in groups or name not in hidden]
    numeric = [
        any(isinstance(record[name], int | float | Decimal) for record in records) for name in shown
    ]
    rows = [
        # A group may have the name of another command's measure.
        [cell("", {"": each[name]}) if name in groups else cell(name, each, most) for name in shown]
        for each in records
    ]
    table = Table([visible(name) for name in shown], rows, numeric)
    if {"itemset", "item_utilities"} <= set(columns):
        at = shown.index("itemset")
        table.headings.insert(at + 1, "earns")
        table.numeric.insert(at + 1, True)
        for row, own in zip(table.rows, map(members, records), strict=True):
            earnings = [number("utility", utility) for _, utility in own]
            row[at] = joined([name for name, _ in own], "\n+ ", most)
            row.insert(at + 1, "\n".join(earnings[: most + (len(own) == most + 1)]))
    return table
