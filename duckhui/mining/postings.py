"""Which baskets hold each item, for measures that look beyond an itemset's own baskets."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.itemsets import starts_of
from duckhui.mining.jit import Array, helper, kernel
from duckhui.runtime.budget import Budget

_BURST = 1024  # sets between two looks at the clock


class Postings(NamedTuple):
    """Item i is in `baskets[starts[i]:starts[i + 1]]`, rising."""

    starts: Array  # int64
    baskets: Array  # uint32


class Cover(NamedTuple):
    """The baskets that hold any item of one itemset, kept up to date as that itemset changes."""

    hits: Array  # uint32 by basket: how many of the items it holds
    items: Array  # uint32
    totals: Array  # int64: the number of items, then the number of baskets with a hit

    @classmethod
    def empty(cls, basket_count: int, longest: int) -> "Cover":
        return cls(
            np.zeros(basket_count, np.uint32), np.empty(longest, np.uint32), np.zeros(2, np.int64)
        )


NO_POSTINGS = Postings(np.zeros(1, np.int64), np.empty(0, np.uint32))


def list_postings(baskets: Baskets, ranks: Array, supports: Array) -> Postings:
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


@helper
def count_holding_any(postings: Postings, cover: Cover, items: Array, length: int) -> int:
    """Baskets with any of the items. Only those after the prefix shared with the last call cost."""
    old_length, covered = cover.totals[0], cover.totals[1]
    shared = 0
    while shared < min(length, old_length) and cover.items[shared] == items[shared]:
        shared += 1
    for index in range(shared, old_length):
        item = cover.items[index]
        for place in range(postings.starts[item], postings.starts[item + 1]):
            cover.hits[postings.baskets[place]] -= 1
            covered -= cover.hits[postings.baskets[place]] == 0
    for index in range(shared, length):
        item = cover.items[index] = items[index]
        for place in range(postings.starts[item], postings.starts[item + 1]):
            covered += cover.hits[postings.baskets[place]] == 0
            cover.hits[postings.baskets[place]] += 1
    cover.totals[0], cover.totals[1] = length, covered
    return covered  # type: ignore[no-any-return]


@helper
def count_uncovered(postings: Postings, cover: Cover, item: int) -> int:
    uncovered = 0
    for place in range(postings.starts[item], postings.starts[item + 1]):
        uncovered += cover.hits[postings.baskets[place]] == 0
    return uncovered


@helper
def holds(postings: Postings, item: int, basket: int) -> bool:
    low, high = postings.starts[item], postings.starts[item + 1] - 1
    while low < high:
        middle = (low + high) >> 1
        if postings.baskets[middle] < basket:
            low = middle + 1
        else:
            high = middle
    return postings.baskets[low] == basket  # type: ignore[no-any-return]


def count_covers(
    basket: Array, item: Array, starts: Array, members: Array, budget: Budget
) -> Array:
    """For each set `members[starts[i]:starts[i + 1]]`, the baskets whose lines have any of them.

    Items are numbered with the commonest first. In sorted order, neighbouring sets then share
    their costly members, and those are counted once.
    """
    supports = np.bincount(item, minlength=int(members.max(initial=0)) + 1)
    postings = Postings(starts_of(supports), basket[np.argsort(item)].astype(np.uint32))
    lengths = np.diff(starts)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    members = np.sort(owners << 32 | members).astype(np.uint32)
    text, edges = members.astype(">u4").tobytes(), (4 * starts).tolist()
    order = np.array(sorted(range(len(lengths)), key=lambda row: text[edges[row] : edges[row + 1]]))
    cover = Cover.empty(int(basket.max(initial=0)) + 1, int(lengths.max(initial=0)))
    covered = np.empty(len(lengths), np.int64)
    for first in range(0, len(order), _BURST):
        budget.check()
        _count_covers(postings, cover, starts, members, order[first : first + _BURST], covered)
    return covered


@kernel
def _count_covers(
    postings: Postings, cover: Cover, starts: Array, members: Array, rows: Array, covered: Array
) -> None:
    for index in range(len(rows)):
        first, stop = starts[rows[index]], starts[rows[index] + 1]
        covered[rows[index]] = count_holding_any(postings, cover, members[first:stop], stop - first)
