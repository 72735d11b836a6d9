"""Baskets, made ready for the search: unpromising items dropped, the rest ranked by rising TWU."""

from typing import NamedTuple

import numpy as np

from duckhui.mining import objectives
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import CLOSED, MAXIMAL, UNLIMITED, Constraints
from duckhui.mining.coui.database import ITEM, ProjectedDatabase
from duckhui.mining.helpers import Array, helper, record, signed, unsigned
from duckhui.mining.jit import kernel
from duckhui.mining.postings import NO_POSTINGS, Postings
from duckhui.mining.sorting import sort_values

_LONGEST_COUNTED = 1000  # items in a basket. Beyond that, a comparison sort is faster.
_WEIGHED = record(twu=np.int64, support=np.uint32, loses=np.bool_, required=np.bool_)


class ItemStatistics(NamedTuple):
    """What the search knows about the whole data."""

    items: Array  # ITEM by rank
    postings: Postings
    basket_count: int
    longest: int  # items in the longest basket
    # Only itemsets whose lowest rank is in this range are wanted.
    first_rank: int
    stop_rank: int


class ItemRange(NamedTuple):
    """Says that the baskets are a part of larger data, whose items are ranked already.

    The part holds every basket with an item of rank [first_rank, stop_rank).
    """

    ranks: Array  # by item number
    supports: Array  # by item number
    basket_count: int
    first_rank: int
    stop_rank: int


class Ranker:
    """Ranks one set of baskets after another, each in time that ignores the catalogue's size."""

    def __init__(self, item_count: int, required: Array) -> None:
        self._weighed = np.zeros(item_count, _WEIGHED)
        self._weighed["required"][required] = True
        self._required_count = len(required)
        self._ranks = np.full(item_count, -1, np.int32)
        self._seen = np.empty(item_count + 1, np.uint32)

    def rank(
        self, baskets: Baskets, constraints: Constraints, item_range: ItemRange | None = None
    ) -> tuple[ItemStatistics, ProjectedDatabase]:
        """Returns the statistics, and each basket that holds all required items as one transaction."""
        eligible = np.empty(baskets.size, np.bool_)
        seen_count, longest = _weigh(
            baskets, self._required_count, self._weighed, self._seen, eligible
        )
        seen = np.sort(self._seen[:seen_count])
        weighed = self._weighed[seen]
        _forget(self._weighed, seen)

        promising = (weighed["twu"] >= constraints.min_utility) & (
            weighed["support"] >= constraints.min_support
        )
        if np.count_nonzero(promising & weighed["required"]) < self._required_count:
            promising[:] = False
        numbers, weighed = seen[promising], weighed[promising]
        keys = item_range.ranks[numbers] if item_range else weighed["twu"]
        if constraints.min_bond > 0 and not item_range:
            # Common items use up the bond. Once they are chosen, the bounds on the rest are tight.
            keys = -weighed["support"].astype(np.int64)
        order = np.argsort(keys, kind="stable")
        items = _describe(numbers[order], weighed[order], constraints, longest)

        self._ranks[items["number"]] = np.arange(len(items))
        database = ProjectedDatabase.empty(
            int(
                items["support"]
                .sum(dtype=np.int64)
                .clip(max=baskets.starts[-1] - baskets.starts[0])
            ),
            baskets.size,
        )
        unsorted = ProjectedDatabase.empty(longest + 1, 0)
        transaction_count = _sort_baskets(baskets, eligible, self._ranks, unsorted, database)
        postings = NO_POSTINGS
        if any(each.needs_postings for each in objectives.in_use(constraints)):
            postings = _list_postings(baskets, self._ranks, items["support"])
        self._ranks[numbers] = -1

        statistics = ItemStatistics(items, postings, baskets.size, longest, 0, len(items))
        if item_range:
            items["support"] = item_range.supports[items["number"]]
            first, stop = np.searchsorted(
                keys[order], [item_range.first_rank, item_range.stop_rank]
            )
            statistics = ItemStatistics(
                items, postings, item_range.basket_count, longest, int(first), int(stop)
            )
        return statistics, database._replace(transactions=database.transactions[:transaction_count])


def _describe(numbers: Array, weighed: Array, constraints: Constraints, longest: int) -> Array:
    items = np.zeros(len(numbers), ITEM)
    items["number"] = numbers
    items["support"] = weighed["support"]
    items["required"] = weighed["required"]
    if constraints.kind == CLOSED:
        items["closes"] = True
    elif constraints.kind == MAXIMAL and objectives.Shortcut.DOMINANCE in objectives.shortcuts(
        constraints._replace(max_length=UNLIMITED)
        if constraints.max_length >= longest
        else constraints
    ):
        # Adding such an item to a result, in the same baskets, always gives another result.
        items["closes"] = ~weighed["loses"]
    return items


@kernel
def _weigh(
    baskets: Baskets, required_count: int, weighed: Array, seen: Array, eligible: Array
) -> tuple[int, int]:
    """Sum each item's support, and its TWU over the baskets that hold every required item."""
    starts, items, units, weights = baskets
    seen_count = longest = 0
    for basket in range(len(weights)):
        first, stop = unsigned(starts[basket]), unsigned(starts[basket + 1])
        longest = max(longest, signed(stop - first))
        worth = held = 0
        for line in range(first, stop):
            worth += max(units[line], 0)
        for line in range(first, stop if required_count else first):
            held += weighed[items[line]].required
        eligible[basket] = held == required_count
        if held < required_count:
            worth = 0
        for line in range(first, stop):
            item = weighed[items[line]]
            if item.support == 0:
                seen[seen_count] = items[line]
                seen_count += 1
            item.support += weights[basket]
            item.twu += worth
            if units[line] < 0:
                item.loses = True
    return seen_count, longest


@kernel
def _forget(weighed: Array, seen: Array) -> None:
    for index in range(len(seen)):
        item = weighed[seen[index]]
        item.twu, item.support, item.loses = 0, 0, False


@kernel
def _sort_baskets(
    baskets: Baskets,
    eligible: Array,
    ranks: Array,
    unsorted: ProjectedDatabase,
    database: ProjectedDatabase,
) -> int:
    top = transaction_count = 0
    for basket in range(len(eligible)):
        if not eligible[basket]:
            continue
        length = remaining = 0
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            rank, worth = ranks[baskets.items[unsigned(line)]], baskets.units[unsigned(line)]
            unsorted.items[unsigned(length)], unsorted.units[unsigned(length)] = rank, worth
            length += rank >= 0
            remaining += max(worth, 0) if rank >= 0 else 0
        if length == 0:
            continue
        _place_in_order(unsorted, length, database, top)
        transaction = database.transactions[transaction_count]
        transaction.first, transaction.live, transaction.stop = top, top, top + length
        transaction.prefix_utility, transaction.remaining, transaction.weight = (
            0,
            remaining,
            baskets.weights[basket],
        )
        transaction_count += 1
        top += length
    return transaction_count


@helper
def _place_in_order(
    unsorted: ProjectedDatabase, length: int, database: ProjectedDatabase, top: int
) -> None:
    if length > _LONGEST_COUNTED:
        keys = database.units[top : top + length]
        for index in range(length):
            keys[index] = signed(unsorted.items[index]) << 32 | index
        sort_values(keys, length)
        for index in range(length):
            line = unsigned(keys[index])
            database.items[top + index], keys[index] = unsorted.items[line], unsorted.units[line]
        return
    # Counting the smaller ranks has no branch to mispredict and runs in vector registers.
    for index in range(length):
        rank = unsorted.items[index]
        smaller = 0
        for other in range(length):
            smaller += unsorted.items[other] < rank
        database.items[unsigned(top + smaller)] = rank
        database.units[unsigned(top + smaller)] = unsorted.units[index]


def _list_postings(baskets: Baskets, ranks: Array, supports: Array) -> Postings:
    """The postings of the items that have a rank of zero or more, in the order of their ranks."""
    ends = np.cumsum(np.append(supports, 0), dtype=np.int64)
    postings = Postings(ends, np.empty(ends[-1], np.uint32))
    _fill_postings(baskets, ranks, postings)
    return postings


@kernel
def _fill_postings(baskets: Baskets, ranks: Array, postings: Postings) -> None:
    for basket in range(len(baskets.weights) - 1, -1, -1):
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            rank = ranks[baskets.items[line]]
            if rank >= 0:
                postings.starts[rank] -= 1
                postings.baskets[postings.starts[rank]] = basket
