"""What an objective or a constraint gives the search: a score, a bound and its shortcuts."""

from collections.abc import Callable
from enum import IntFlag, auto
from typing import Any, NamedTuple

from duckhui.mining.constraints import Constraints
from duckhui.mining.helpers import Array
from duckhui.mining.postings import Cover, Postings


class Shortcut(IntFlag):
    """Ways to skip work. One is used only if every objective in use declares that it holds."""

    # No wanted itemset has an item whose TWU is under the threshold, and no such item affects one.
    TWU_PRUNING = auto()
    # It can be tested on an itemset's utility, support and items, once those are counted in SQL.
    CANDIDATES = auto()
    # A window's results are among those of its partitions, at shares of its threshold.
    BY_PARTITION = auto()
    # Of the itemsets with one support, all that reach the threshold are wanted. So they can be
    # counted without being listed.
    COUNTING_AHEAD = auto()
    # A wanted itemset stays wanted with one more item, if all its baskets hold that at no loss.
    DOMINANCE = auto()


class Context(NamedTuple):
    """What a score or a bound may look at. An item is its rank."""

    constraints: Constraints
    scope: Any  # its counts and thresholds: STATE in `coui/workspace.py`
    items: Array  # by rank: `number`, `support` and `required`
    postings: Postings  # only if an objective `needs_postings`
    cover: Cover
    pairs: Postings  # by item number: the larger numbers that it may go with


class Itemset(NamedTuple):
    items: Array  # The first `length` count.
    length: int
    utility: int
    support: int


class Objective(NamedTuple):
    """`accepts` and `may_extend` are helpers, and must return true while it is not in use."""

    option: str  # as users know it
    is_in_use: Callable[[Constraints], bool]
    # The score: is this itemset wanted?
    accepts: Callable[[Context, Itemset], bool] | None = None
    # The bound: can a wanted itemset hold the prefix and the item, which `support` baskets hold?
    may_extend: Callable[[Context, Itemset, int, int], bool] | None = None
    shortcuts: Shortcut = Shortcut(0)
    needs_postings: bool = False
