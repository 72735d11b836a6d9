"""Which baskets hold each item, for measures that look beyond an itemset's own baskets."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.helpers import Array, helper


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
def place_of(postings: Postings, item: int, basket: int) -> int:
    """Where the basket is, or would be, among those of the item."""
    low, high = postings.starts[item], postings.starts[item + 1]
    while low < high:
        middle = (low + high) >> 1
        if postings.baskets[middle] < basket:
            low = middle + 1
        else:
            high = middle
    return low  # type: ignore[no-any-return]


@helper
def holds(postings: Postings, item: int, basket: int) -> bool:
    place = place_of(postings, item, basket)
    return bool(place < postings.starts[item + 1] and postings.baskets[place] == basket)
