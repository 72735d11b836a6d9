"""One call, checked: from its arguments to a `Request`."""

import difflib
import json
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from duckhui.errors import OptionError
from duckhui.request import checks
from duckhui.request.checks import NestedItem
from duckhui.request.combinations import settled
from duckhui.request.functions import FUNCTIONS, THRESHOLDS
from duckhui.request.options import OPTIONS, Request

__all__ = [
    "FUNCTIONS",
    "OPTIONS",
    "THRESHOLDS",
    "Request",
    "checked",
    "checks",
    "make_request",
    "request_from_json",
    "suggest",
]


def make_request(function: str, arguments: Mapping[str, Any]) -> Request:
    """Check the arguments of a call, alone and against each other. None means 'not given'."""
    positional, keywords = FUNCTIONS[function]
    values = {}
    for name, value in arguments.items():
        if name not in positional + keywords:
            raise OptionError(f"{function} has no option {name}{suggest(name, keywords)}")
        if value is not None:
            values[name] = checked(name, OPTIONS[name].check, value)
    for name in positional:
        if not values.get(name):
            raise OptionError(f"{function} needs its argument {name}. {OPTIONS[name].help}")
    return settled(Request(function, **values), keywords)


def request_from_json(text: str) -> Request:
    arguments = json.loads(text, object_hook=_from_json)
    return make_request(arguments.pop("function"), arguments)


def _from_json(value: dict[str, Any]) -> Any:
    if "nested" in value:
        return NestedItem(value["nested"])
    return Fraction(value["fraction"]) if "fraction" in value else value


def checked(name: str, check: checks.Check, value: Any) -> Any:
    try:
        return check(value)
    except checks.WantedError as wanted:
        shown = repr(value) if isinstance(value, str) else str(value)
        raise OptionError(f"{name} must be {wanted}, not {shown[:80]}.") from None


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name."""
    folded = {each.casefold(): each for each in known}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=1)
    return f"; did you mean {folded[nearest[0]]!r}?" if nearest else "."
