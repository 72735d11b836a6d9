"""The support that chance would give an itemset. docs/bundles.md defines it."""

import math

from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.helpers import Array, helper


@helper
def expected_support(
    vertical: Vertical, left: Array, right: Array, left_counts: Array, right_counts: Array
) -> float:
    """If two parts, of these local ids and these supports by class, were independent in each class.

    In baskets of one size, items compete for room. Hajek's approximation for samples of a fixed size
    says by how much: to a half in baskets of two, and hardly at all in large ones.
    """
    expected = 0.0
    for kind in range(len(vertical.classes)):
        own = vertical.classes[kind]
        if (
            left_counts[kind] == 0
            or right_counts[kind] == 0
            or own.longest < len(left) + len(right)
        ):
            continue
        together = left_counts[kind] * right_counts[kind] / own.baskets
        for one in range(len(left) if own.spread > 0 else 0):
            lacking = own.baskets - vertical.supports[left[one], kind]
            for other in range(len(right)):
                both = lacking * (own.baskets - vertical.supports[right[other], kind])
                together *= max(1 - both / (own.spread * own.baskets * own.baskets), 0.5)
        expected += together
    return expected


@helper
def may_be_significant(
    vertical: Vertical, item: int, counts: Array, rates: Array, max_length: int, critical: float
) -> bool:
    """Could an itemset with this item, in some of these baskets by class, reach the critical value?

    Split the item off: each of the itemset's baskets then adds at least the item's rate in its class
    to the expected support. So the best case is the baskets with the lowest rates. `rates` is scratch.
    """
    for kind in range(len(counts)):
        own, rates[kind] = vertical.classes[kind], math.inf
        if counts[kind] > 0:
            rate = vertical.supports[item, kind] / own.baskets
            room = max(1 - (1 - rate) / own.spread, 0.5) if own.spread > 0 else 1.0
            rates[kind] = rate * math.pow(room, min(max_length, own.longest) - 1)
    support, expected, least = 0, 0.0, math.log(critical) + 1e-6  # for rounding
    while True:
        best = 0
        for kind in range(len(counts)):
            best = kind if rates[kind] < rates[best] else best
        if rates[best] == math.inf:
            return False
        for _ in range(counts[best]):
            support, expected = support + 1, expected + rates[best]
            if _log_poisson(support, expected) <= least:  # The tail is no less than its first term.
                return True
        rates[best] = math.inf


@helper
def _log_poisson(count: int, mean: float) -> float:
    return count * math.log(mean) - mean - math.lgamma(count + 1)


@helper
def poisson_tail(count: int, mean: float) -> float:
    """The chance of `count` or more."""
    if count == 0 or mean == 0:
        return 1.0 if count == 0 else 0.0
    # The side away from the mean is summed, from its largest term on.
    is_above = count > mean
    at = count if is_above else count - 1
    term, total = math.exp(_log_poisson(at, mean)), 0.0
    while term > total * 1e-17:
        total += term
        term *= mean / (at + 1) if is_above else at / mean
        at += 1 if is_above else -1
    return total if is_above else 1 - total
