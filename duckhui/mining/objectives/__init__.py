"""Objectives and constraints, one to a file. To add one, write its file and list it here."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import and_
from typing import Any

from duckhui.mining.constraints import Constraints
from duckhui.mining.helpers import helper
from duckhui.mining.objectives.all_confidence import ALL_CONFIDENCE
from duckhui.mining.objectives.average import AVERAGE_UTILITY
from duckhui.mining.objectives.bond import BOND
from duckhui.mining.objectives.hierarchy import HIERARCHY
from duckhui.mining.objectives.interface import Objective, Shortcut
from duckhui.mining.objectives.item_range import ITEM_RANGE
from duckhui.mining.objectives.lift import LIFT
from duckhui.mining.objectives.pair_rule import PAIR_RULE
from duckhui.mining.objectives.rules import RULES
from duckhui.mining.objectives.support import BY_SUPPORT
from duckhui.mining.objectives.utility import KIND, MAX_LENGTH, TOP_K, UTILITY

__all__ = ["OBJECTIVES", "Shortcut", "accepts", "blocker", "in_use", "may_extend", "shortcuts"]

# The cheapest tests come first.
OBJECTIVES = (
    UTILITY,
    AVERAGE_UTILITY,
    BY_SUPPORT,
    PAIR_RULE,
    MAX_LENGTH,
    TOP_K,
    KIND,
    ITEM_RANGE,
    HIERARCHY,
    LIFT,
    ALL_CONFIDENCE,
    BOND,
    RULES,
)

Test = Callable[..., bool]


def in_use(constraints: Constraints) -> list[Objective]:
    return [each for each in OBJECTIVES if each.is_in_use(constraints)]


def shortcuts(constraints: Constraints) -> Shortcut:
    return reduce(and_, (each.shortcuts for each in in_use(constraints)))


def blocker(constraints: Constraints, shortcut: Shortcut) -> str | None:
    """The first option in use that does not allow the shortcut."""
    return next(
        (each.option for each in in_use(constraints) if shortcut not in each.shortcuts), None
    )


def _all_of(tests: Iterable[Test | None]) -> Test:
    def both(first: Test, second: Test) -> Test:
        @helper
        def test(*arguments: Any) -> bool:
            return first(*arguments) and second(*arguments)

        return test

    return reduce(both, filter(None, tests))


accepts = _all_of(each.accepts for each in OBJECTIVES)
may_extend = _all_of(each.may_extend for each in OBJECTIVES)
