"""Checks for the values of options. Each returns the value in plain form, or says what it wants."""

import contextlib
import datetime
import numbers
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

Check = Callable[[Any], Any]

_LARGEST_COUNT = 2**62


class WantedError(Exception):
    """Completes the sentence 'The option must be ...'."""


def text(value: Any) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise WantedError("a text that is not empty")
    return value


def texts(value: Any) -> tuple[str, ...]:
    try:
        return tuple(dict.fromkeys(text(each) for each in _listed(value)))
    except WantedError:
        raise WantedError("a column name or a list of them") from None


def key(value: Any) -> str | tuple[str, ...]:
    """One column, or several that name a thing together."""
    if not (parts := texts(value)):
        raise WantedError("a column name or a list of them")
    return parts if len(parts) > 1 else parts[0]


def text_or_number(value: Any) -> str:
    """A number becomes its SQL."""
    if isinstance(value, str):
        return text(value)
    _number(value, "a column name, an expression or a number", lambda _: True)
    return str(value)


def separator(value: Any) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise WantedError("a text such as ','")
    return value


@dataclass(frozen=True)
class NestedItem:
    """A list or a struct that was given as an item, which only such items can equal."""

    text: str


ItemName = str | NestedItem


def items(value: Any) -> tuple[ItemName, ...]:
    """Items travel as text, and SQL casts them to the type of the item column."""
    listed = _listed(value)
    if any(each is None or (isinstance(each, str) and "\0" in each) for each in listed):
        raise WantedError("a list of items without NULL")
    return tuple(dict.fromkeys(map(_item_name, listed)))


def _item_name(item: Any) -> ItemName:
    if isinstance(item, str | NestedItem):
        return item
    if isinstance(item, bytes | bytearray):
        return "".join(f"\\x{byte:02X}" for byte in item)
    return NestedItem(str(item)) if isinstance(item, Iterable) else str(item)


def _listed(value: Any) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | dict)
    return list(value) if is_list else [value]


def choice(*allowed: str) -> Check:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value.lower() not in allowed:
            raise WantedError("one of " + ", ".join(map(repr, allowed)))
        return value.lower()

    return check


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise WantedError("true or false")
    return value


def _number(value: Any, wanted: str, accepts: Callable[[Fraction], bool]) -> Fraction:
    """The number that the user meant: 0.28 is 7/25 and 5 / 6 is 5/6, not the nearest doubles."""
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        with contextlib.suppress(ValueError, OverflowError):  # NaN and infinity
            number = Fraction(str(value))
            if isinstance(value, float):
                simple = number.limit_denominator(10**6)
                number = simple if float(simple) == value else Fraction(f"{value:.15g}")
            if accepts(number):
                return number
    raise WantedError(wanted)


def amount(value: Any) -> Fraction:
    return _number(value, "a number above zero", lambda number: 0 < number < 10**300)


def fraction(value: Any) -> Fraction:
    return _number(value, "a fraction above 0 and at most 1", lambda number: 0 < number <= 1)


def count(value: Any) -> int:
    wanted = "a whole number of at least 1"
    number = _number(value, wanted, lambda number: number >= 1 and number.denominator == 1)
    return min(int(number), _LARGEST_COUNT)


def whole(value: Any) -> int:
    number = _number(
        value, "a whole number", lambda number: number >= 0 and number.denominator == 1
    )
    return min(int(number), _LARGEST_COUNT)


def count_or_fraction(value: Any) -> Fraction:
    wanted = "a whole number of baskets, or a fraction of them between 0 and 1"
    number = _number(value, wanted, lambda n: n > 0 and (n < 1 or n.denominator == 1))
    return min(number, Fraction(_LARGEST_COUNT))


def span(value: Any) -> int | str:
    """A number of baskets, or an interval as text."""
    if isinstance(value, datetime.timedelta):
        return f"{value.days} days {value.seconds} seconds {value.microseconds} microseconds"
    with contextlib.suppress(WantedError):
        if not isinstance(value, str):
            return count(value)
        if value.strip().isdecimal():
            return count(int(value))
        if any(character.isalpha() or character == ":" for character in value):
            return text(value)
    raise WantedError("a whole number of baskets, or an interval such as '1 week'")


def moment(value: Any) -> str:
    if not isinstance(value, str | datetime.date):
        raise WantedError("a date or a time, such as '2024-06-01'")
    return text(str(value))
