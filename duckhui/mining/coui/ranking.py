"""Baskets, made ready for the search: hopeless items dropped, the rest ranked by rising TWU."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import CLOSED, MAXIMAL, Constraints
from duckhui.mining.coui.database import ITEM, Forest, record
from duckhui.mining.jit import Array, helper, kernel, signed, unsigned
from duckhui.mining.postings import NO_POSTINGS, Postings, list_postings
from duckhui.mining.sorting import sort_values

_LONGEST_COUNTED = 1000  # items in a basket. Beyond that, a comparison sort is faster.
_WEIGHED = record(twu=np.int64, support=np.uint32, loses=np.bool_, required=np.bool_)


class Census(NamedTuple):
    """What the search knows about the whole data."""

    items: Array  # ITEM by rank
    postings: Postings
    basket_count: int
    longest: int  # items in the longest basket
    # Only itemsets whose lowest rank is in this range are wanted.
    first_rank: int
    stop_rank: int


class Excerpt(NamedTuple):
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
        self, baskets: Baskets, constraints: Constraints, excerpt: Excerpt | None = None
    ) -> tuple[Census, Forest]:
        """Returns the census, and each basket that holds all required items as one suffix."""
        eligible = np.empty(baskets.size, np.bool_)
        seen_count, longest = _weigh(
            baskets, self._required_count, self._weighed, self._seen, eligible
        )
        seen = np.sort(self._seen[:seen_count])
        weighed = self._weighed[seen]
        _forget(self._weighed, seen)

        hopeful = (weighed["twu"] >= constraints.min_utility) & (
            weighed["support"] >= constraints.min_support
        )
        if np.count_nonzero(hopeful & weighed["required"]) < self._required_count:
            hopeful[:] = False
        numbers, weighed = seen[hopeful], weighed[hopeful]
        keys = excerpt.ranks[numbers] if excerpt else weighed["twu"]
        if constraints.min_bond > 0 and not excerpt:
            # Common items use up the bond. Once they are chosen, the bounds on the rest are tight.
            keys = -weighed["support"].astype(np.int64)
        order = np.argsort(keys, kind="stable")
        items = _describe(numbers[order], weighed[order], constraints, longest)

        self._ranks[items["number"]] = np.arange(len(items))
        forest = Forest.empty(
            int(
                items["support"]
                .sum(dtype=np.int64)
                .clip(max=baskets.starts[-1] - baskets.starts[0])
            ),
            baskets.size,
        )
        unsorted = Forest.empty(longest + 1, 0)
        suffix_count = _sort_baskets(baskets, eligible, self._ranks, unsorted, forest)
        postings = NO_POSTINGS
        if constraints.min_bond > 0 or constraints.filters_rules:
            postings = list_postings(baskets, self._ranks, items["support"])
        self._ranks[numbers] = -1

        census = Census(items, postings, baskets.size, longest, 0, len(items))
        if excerpt:
            items["support"] = excerpt.supports[items["number"]]
            first, stop = np.searchsorted(keys[order], [excerpt.first_rank, excerpt.stop_rank])
            census = Census(items, postings, excerpt.basket_count, longest, int(first), int(stop))
        return census, forest._replace(suffixes=forest.suffixes[:suffix_count])


def _describe(numbers: Array, weighed: Array, constraints: Constraints, longest: int) -> Array:
    items = np.zeros(len(numbers), ITEM)
    items["number"] = numbers
    items["support"] = weighed["support"]
    items["required"] = weighed["required"]
    if constraints.kind == CLOSED:
        items["closes"] = True
    elif (
        constraints.kind == MAXIMAL
        and constraints.max_length >= longest
        and not constraints.limits_affinity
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
    baskets: Baskets, eligible: Array, ranks: Array, unsorted: Forest, forest: Forest
) -> int:
    top = suffix_count = 0
    for basket in range(len(eligible)):
        if not eligible[basket]:
            continue
        length = gain = 0
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            rank, worth = ranks[baskets.items[unsigned(line)]], baskets.units[unsigned(line)]
            unsorted.items[unsigned(length)], unsorted.units[unsigned(length)] = rank, worth
            length += rank >= 0
            gain += max(worth, 0) if rank >= 0 else 0
        if length == 0:
            continue
        _place_in_order(unsorted, length, forest, top)
        suffix = forest.suffixes[suffix_count]
        suffix.first, suffix.live, suffix.stop = top, top, top + length
        suffix.path_utility, suffix.gain, suffix.weight = 0, gain, baskets.weights[basket]
        suffix_count += 1
        top += length
    return suffix_count


@helper
def _place_in_order(unsorted: Forest, length: int, forest: Forest, top: int) -> None:
    if length > _LONGEST_COUNTED:
        keys = forest.units[top : top + length]
        for index in range(length):
            keys[index] = signed(unsorted.items[index]) << 32 | index
        sort_values(keys, length)
        for index in range(length):
            line = unsigned(keys[index])
            forest.items[top + index], keys[index] = unsorted.items[line], unsorted.units[line]
        return
    # Counting the smaller ranks has no branch to mispredict and runs in vector registers.
    for index in range(length):
        rank = unsorted.items[index]
        smaller = 0
        for other in range(length):
            smaller += unsorted.items[other] < rank
        forest.items[unsigned(top + smaller)] = rank
        forest.units[unsigned(top + smaller)] = unsorted.units[index]
