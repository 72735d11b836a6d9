"""Taking from the header the roles that the flags leave open."""

import re
import sys
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyRelation

from duckhui.cli import headings
from duckhui.cli.flags import as_flags, flag
from duckhui.engine.quoting import identifier
from duckhui.errors import OptionError
from duckhui.files.header import is_id, is_unnamed
from duckhui.plan.input.expressions import find_column
from duckhui.report.tables import visible
from duckhui.request import FUNCTIONS

Flags = dict[str, Any]

_SAMPLE_ROWS = 1000
_MOST_COLUMNS_SHOWN = 40
_NUMBER = re.compile(r"[^\w]*\d[\d.,' \xa0]*[^\w]*")
_TIME_OF_DAY = re.compile(r"[ T]?\d+:\d.*")


def needs_time(options: Mapping[str, Any]) -> bool:
    return not str(options.get("slide", 0)).strip().isdecimal()


def from_header(rows: DuckDBPyRelation, function: str, given: Mapping[str, Any]) -> Flags:
    """The options to add, which are printed. A role with no reading, or several, is an error."""
    header, chosen, doubts = _Header(rows), Flags(), []
    readings_of = {
        "item": header.items,
        "basket": header.baskets,
        "ts": header.times,
        "utility": header.utilities,
    }
    for role, find in readings_of.items():
        so_far = chosen | dict(given)
        if not _is_open(role, so_far, header.columns):
            continue
        readings = header.of_export(role) or find(so_far)
        if len(readings) == 1:
            chosen |= {name: value for name, value in readings[0].items() if name not in given}
        elif role != "utility" or given.get("measure") != "support":
            doubts.append(_doubt(role, readings, header.columns))
    if doubts:
        rest = f" The rest can stay as the header has it: {as_flags(chosen)}" * bool(chosen)
        raise OptionError(" ".join(doubts) + rest)
    if chosen:
        print(visible(f"From the header: {as_flags(_in_order(chosen))}"), file=sys.stderr)
    if _is_open("utility", chosen | dict(given), header.columns):
        chosen |= _without_amounts(function, given)
    return _in_order(chosen)


def _without_amounts(function: str, given: Mapping[str, Any]) -> Flags:
    if "measure" in FUNCTIONS[function].keywords and "measure" not in given:
        print(
            "The file has no amounts, so rows rank by baskets: --utility 1 --measure support",
            file=sys.stderr,
        )
        return {"utility": "1", "measure": "support"}
    if given.get("measure") != "support":
        print("The file has no amounts, so each line counts 1: --utility 1", file=sys.stderr)
    return {"utility": "1"}


def _in_order(chosen: Flags) -> Flags:
    return dict(sorted(chosen.items(), key=lambda pair: pair[0] != "basket"))


def _is_open(role: str, options: Mapping[str, Any], columns: list[str]) -> bool:
    if role in options or (role in ("basket", "item") and "items" in options):
        return False
    if role == "item" and _is_open("basket", options, columns):  # An export's Item may be anything.
        return True
    return needs_time(options) if role == "ts" else not find_column(role, columns)


def _doubt(role: str, readings: list[Flags], columns: list[str]) -> str:
    if readings:
        return f"The {role} is in doubt: add {' or '.join(map(as_flags, readings))}."
    shown = ", ".join(columns[:_MOST_COLUMNS_SHOWN]) + ", ..." * (
        len(columns) > _MOST_COLUMNS_SHOWN
    )
    if role == "item":
        shown += "), or --layout baskets or --layout wide (if a row is a whole basket"
    return f"No column is named like the {role}: add {flag(role)} COLUMN (one of {shown})."


def _term(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]+", name) else identifier(name)


def _splits(keys: Sequence[Hashable], values: Sequence[Hashable]) -> bool:
    """Do more than a few keys go with several values?"""
    return len(set(zip(keys, values, strict=True))) > 1.05 * len(set(keys))


class _Header:
    """Each role's plausible readings, by the columns' names and first values."""

    def __init__(self, rows: DuckDBPyRelation) -> None:
        self._rows, self.columns = rows, rows.columns

    def of_export(self, role: str) -> list[Flags]:
        own = ("item", "label") if role == "item" else (role,)
        return [
            {name: flags[name] for name in own if name in flags}
            for names, flags in headings.EXPORTS.items()
            if role in flags and all(find_column(name, self.columns) for name in names)
        ]

    def baskets(self, options: Flags) -> list[Flags]:
        names = self._filled(headings.BASKET) or [
            name for name in self._filled("id") if len(set(own := self._values(name))) < len(own)
        ]
        return [{"basket": key} for name in names for key in self._basket_keys(name)]

    def _basket_keys(self, name: str) -> list[str | list[str]]:
        """Each till numbers its own receipts, and some start again each day."""
        stores = self._whole(headings.STORE)
        key = [name] if "order" in name.casefold() else [name, *stores]
        own = self._keys(key)
        more = [each for each in self._whole(headings.PLACE) if _splits(own, self._values(each))]
        for day in self._whole(f"{headings.DAY}|{headings.MOMENT}")[:1]:
            values = self._values(day)
            if _splits(own, [_TIME_OF_DAY.sub("", value or "") for value in values]):
                more.append(f"{_term(day)}::DATE" if ":" in (values[0] or "") else day)
        return [key if len(key) > 1 else name] + [key + more] * bool(more)

    def items(self, options: Flags) -> list[Flags]:
        bare, names = self._filled(headings.ITEM), self._filled(headings.ITEM_NAME)
        types = dict(zip(self.columns, map(str, self._rows.types), strict=True))
        if lists := [name for name in bare if types[name].endswith("]")]:
            return [{"items": name} for name in lists]
        items = self._whole(headings.ITEM_ID) or bare or names or self._filled(headings.ITEM_ID)
        labels = [*names, *bare, *self._filled("name|title")]
        readings = [{"item": item, **self._label(item, labels)} for item in items]
        rivals = [name for name in [*names, *bare] if name not in items]
        if rivals and any(self._may_number_lines(each, rivals) for each in readings):
            readings.append({"item": rivals[0]})
        return readings

    def _may_number_lines(self, reading: Flags, names: list[str]) -> bool:
        """A line's place in its order goes with any name, and a line's own id never repeats."""
        if reading.get("label") not in names:
            return True
        ids, labels = (len(set(self._values(reading[role]))) for role in ("item", "label"))
        return ids == len(self._lines) >= 2 * labels

    def _label(self, item: str, labels: list[str]) -> Flags:
        """The first of these that hardly ever gives an item two names."""
        items = self._values(item)
        for label in (label for label in labels if label != item):
            if len(set(zip(items, self._values(label), strict=True))) <= 1.2 * len(set(items)):
                return {"label": label}
        return {}

    def times(self, options: Flags) -> list[Flags]:
        days, clocks = self._filled(headings.DAY), self._filled(headings.CLOCK)
        days = [
            day for day in days if any(re.search(r"\d.+\d", v or "") for v in self._values(day))
        ]
        if len(days) == len(clocks) == 1 and not any(
            ":" in (v or "") for v in self._values(days[0])
        ):
            return [{"ts": f"{_term(days[0])} + {_term(clocks[0])}"}]
        return [{"ts": name} for name in self._filled(headings.MOMENT) + days or clocks]

    def utilities(self, options: Flags) -> list[Flags]:
        """Without any amounts, there is one reading, and it is empty."""
        if "items" in options:  # A row's amount is not that of each of its items.
            return [{}]
        quantities, prices = self._filled(headings.QUANTITY), self._filled(headings.PRICE)
        revenues, vague = (
            [name for name in self._filled(pattern) if self._may_be_of_lines(name, options)]
            for pattern in (headings.REVENUE, headings.VAGUE_AMOUNT)
        )
        products = [
            f"{_term(each)} * {_term(price)}" for each in quantities or vague for price in prices
        ]
        if not quantities:  # An amount may be money, or a number of pieces.
            products = vague + products
        others = self._other_numbers(options, quantities + prices)
        found = revenues or products or vague
        if not found and prices:  # Any other number may be a quantity, or a line's total.
            found = [*prices, *(f"{_term(each)} * {_term(prices[0])}" for each in others), *others]
        found = found or self._filled(headings.PROFIT)
        if not found and others:
            found = [
                *others,
                *(f"{_term(q)} * {_term(o)}" for q in quantities for o in others),
                *quantities,
                "1",
            ]
        return [{"utility": text} for text in found or quantities] or [{}]

    def _may_be_of_lines(self, name: str, options: Flags) -> bool:
        """Not a flag, nor the total of an order that each of its lines repeats."""
        values, basket = self._values(name), options.get("basket", "basket")
        key = [basket] if isinstance(basket, str) else basket
        columns = [found for each in key if (found := find_column(each, self.columns))]
        amounts = defaultdict(list)
        for own, value in zip(self._keys(columns), values, strict=True):
            amounts[own].append(value)
        longer = [own for own in amounts.values() if len(own) > 1]
        is_repeated = all(len(set(filter(None, own))) <= 1 for own in longer)
        is_of_orders = is_repeated and len({own[0] for own in longer}) > 1
        return not is_of_orders and set(values) != {"0", "1"}

    def _other_numbers(self, options: Flags, taken: list[str]) -> list[str]:
        """The columns that may hold amounts under a name that is not known here."""
        texts = [
            each
            for value in options.values()
            for each in (value if isinstance(value, list) else [value])
        ]
        used = {find_column(str(text), self.columns) for text in (*texts, *taken, "basket", "item")}
        used |= set(headings.called(headings.NO_AMOUNT, self.columns))
        return [
            name
            for name in self.columns
            if name not in used
            and not is_id(name)
            and not is_unnamed(name, 0)  # It numbers the rows.
            and (values := list(filter(None, self._values(name))))
            and 2 * sum(_NUMBER.fullmatch(value) is not None for value in values) > len(values)
        ]

    def _filled(self, pattern: str) -> list[str]:
        """The columns of such a name, without the empty ones."""
        named = headings.called(pattern, self.columns)
        return [name for name in named if any(self._values(name)) or not self._lines]

    def _whole(self, pattern: str) -> list[str]:
        """Those that no line leaves blank."""
        return [name for name in self._filled(pattern) if all(self._values(name))]

    def _keys(self, names: list[str]) -> list[Hashable]:
        places = [self.columns.index(name) for name in names]
        return [tuple(line[place] for place in places) for line in self._lines]

    def _values(self, name: str) -> list[str | None]:
        place = self.columns.index(name)
        return [line[place] for line in self._lines]

    @cached_property
    def _lines(self) -> list[tuple[str | None, ...]]:
        texts = (f"nullif(trim(#{at + 1}::VARCHAR), '')" for at in range(len(self.columns)))
        return list(
            filter(any, self._rows.limit(_SAMPLE_ROWS).project(", ".join(texts)).fetchall())
        )
