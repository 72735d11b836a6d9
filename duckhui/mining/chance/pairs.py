"""The pairs of items that are together often enough, and far enough beyond chance, for a bundle."""

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.chance.expectation import expected_support, may_be_significant
from duckhui.mining.chance.vertical import Vertical, count_by_class, load
from duckhui.mining.helpers import Array, unsigned
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import Budget

_BURST = 5_000_000  # lines between two looks at the clock
_ROOM = 1 << 18  # pairs from one burst, besides those of one item
_SIFTED_AT_ONCE = 20_000  # pairs


def find_pairs(
    baskets: Baskets, vertical: Vertical, scope: Array, min_lift: float, budget: Budget
) -> Array:
    """Each as `smaller number << 32 | larger number`, rising. This lays the scope out."""
    item_count = len(vertical.items)
    counts, touched = np.zeros(item_count, np.int64), np.empty(item_count + 1, np.int64)
    parts: list[Array] = []
    item = 0
    while not parts or item < vertical.facts[0]["item_count"]:
        budget.check()
        pairs = np.empty(_ROOM + item_count, np.int64)
        item, count = _find(baskets, vertical, scope, min_lift, (counts, touched), pairs, item)
        parts.append(pairs[:count].copy())
    return np.sort(np.concatenate(parts))


@kernel
def _find(
    baskets: Baskets, vertical: Vertical, scopes: Array, min_lift: float,
    scratch: tuple[Array, Array], pairs: Array, item: int,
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
        touched[seen] = item
        for index in range(seen):
            other = touched[index]
            count, counts[other] = counts[other], 0
            if count >= scope.min_support and vertical.items[other].number > number:
                expected = expected_support(
                    vertical, touched[seen : seen + 1], touched[index : index + 1],
                    vertical.supports[item], vertical.supports[other],
                )  # fmt: skip
                pairs[found] = number << 32 | vertical.items[other].number
                found += count / expected >= min_lift
        item += 1
    return item, found


def sift_pairs(
    vertical: Vertical, pairs: Array, max_length: int, critical: float, budget: Budget
) -> Array:
    """Without those that no significant itemset can hold, such as pairs from a few huge orders."""
    classes = len(vertical.classes)
    scratch = np.empty(2, np.int64), np.empty(classes, np.int64), np.empty(classes)
    kept = np.empty(len(pairs), np.bool_)
    for first in range(0, len(pairs), _SIFTED_AT_ONCE):
        budget.check()
        some = slice(first, first + _SIFTED_AT_ONCE)
        _sift(vertical, pairs[some], max_length, critical, scratch, kept[some])
    return pairs[kept]


@kernel
def _sift(
    vertical: Vertical, pairs: Array, max_length: int, critical: float,
    scratch: tuple[Array, Array, Array], kept: Array,
) -> None:  # fmt: skip
    members, counts, rates = scratch
    for place in range(len(pairs)):
        members[0] = vertical.local[pairs[place] >> 32] - 1
        members[1] = vertical.local[pairs[place] & 0xFFFFFFFF] - 1
        count_by_class(vertical, members, counts)
        kept[place] = True
        for side in range(2):
            kept[place] &= may_be_significant(
                vertical, members[side], counts, rates, max_length, critical
            )
