"""The pairs of items that are together often enough, and far enough beyond chance, for a bundle.

A pair is `smaller number << 32 | larger number`.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.chance.expectation import expected_support, may_be_significant
from duckhui.mining.chance.vertical import Vertical, load
from duckhui.mining.helpers import Array, unsigned
from duckhui.mining.hierarchy import are_related
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import Budget

_BURST = 5_000_000  # lines between two looks at the clock
_ROOM = 1 << 18  # pairs from one burst, besides those of one item


def count_pairs(
    baskets: Baskets, vertical: Vertical, scope: Array, budget: Budget
) -> Iterator[tuple[Array, Array]]:
    """The scope's pairs with its `min_support`, and their supports. This lays the scope out."""
    item_count = len(vertical.items)
    scratch = np.zeros(item_count, np.int64), np.empty(item_count + 1, np.int64)
    item = 0
    while item == 0 or item < vertical.facts[0]["item_count"]:
        budget.check()
        pairs, supports = np.empty((2, _ROOM + item_count), np.int64)
        item, count = _count(baskets, vertical, scope, scratch, pairs, supports, item)
        yield pairs[:count], supports[:count]


@kernel
def _count(
    baskets: Baskets, vertical: Vertical, scopes: Array, scratch: tuple[Array, Array],
    pairs: Array, supports: Array, item: int,
) -> tuple[int, int]:  # fmt: skip
    """Go on from a local id. Returns the next one, and the number of pairs."""
    scope, (counts, touched), postings = scopes[0], scratch, vertical.postings
    load(vertical, baskets, scope.first, scope.stop)
    found = work = 0
    while item < vertical.facts[0].item_count and found < _ROOM and work < _BURST:
        seen, number = 0, vertical.items[item].number
        is_frequent = vertical.items[item].support >= scope.min_support
        for place in range(postings.starts[item], postings.starts[item + is_frequent]):
            basket = vertical.baskets[postings.baskets[place]]
            work += baskets.starts[basket + 1] - baskets.starts[basket]
            for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
                other = unsigned(vertical.local[baskets.items[unsigned(line)]] - 1)
                touched[unsigned(seen)] = other
                seen += counts[other] == 0
                counts[other] += 1
        for index in range(seen):
            other = touched[index]
            count, counts[other] = counts[other], 0
            if count >= scope.min_support and vertical.items[other].number > number:
                pairs[found], supports[found] = number << 32 | vertical.items[other].number, count
                found += 1
        item += 1
    return max(item, 1), found


def beyond_chance(
    vertical: Vertical, counted: Iterable[tuple[Array, Array]], min_lift: float
) -> Array:
    """Those of the pairs, with their supports, that reach this adjusted lift. Rising."""
    parts = [np.empty(0, np.int64)]
    for some, counts in counted:
        is_open = ~are_related(vertical.parents, some)
        pairs, supports = some[is_open], counts[is_open]
        expected = np.empty(len(pairs))
        _expect(vertical, pairs, np.empty(2, np.int64), expected)
        parts.append(pairs[supports / expected >= min_lift])
    return np.sort(np.concatenate(parts))


@kernel
def _expect(vertical: Vertical, pairs: Array, members: Array, expected: Array) -> None:
    for place in range(len(pairs)):
        one = members[0] = vertical.local[pairs[place] >> 32] - 1
        other = members[1] = vertical.local[pairs[place] & 0xFFFFFFFF] - 1
        expected[place] = expected_support(
            vertical, members[:1], members[1:], vertical.supports[one], vertical.supports[other]
        )


def sift_pairs(
    vertical: Vertical, pairs: Array, tallies: Array, max_length: int, critical: float
) -> Array:
    """Without those that no significant itemset can hold, such as pairs from a few huge orders.

    `tallies` has their supports by class.
    """
    kept = np.empty(len(pairs), np.bool_)
    _sift(vertical, pairs, tallies, max_length, critical, np.empty(len(vertical.classes)), kept)
    return pairs[kept]


@kernel
def _sift(
    vertical: Vertical, pairs: Array, tallies: Array, max_length: int, critical: float,
    rates: Array, kept: Array,
) -> None:  # fmt: skip
    for place in range(len(pairs)):
        kept[place] = True
        for side in range(2):
            item = vertical.local[pairs[place] >> 32 * side & 0xFFFFFFFF] - 1
            kept[place] &= may_be_significant(
                vertical, item, tallies[place], rates, max_length, critical
            )
