"""Whether an itemset is more frequent in a segment than in the rest. docs/contrast.md defines the test.

If segments were dealt to baskets at random, an itemset's support in one would be hypergeometric,
and within size classes a sum of such. Either is a sum of independent trials of unlike chances. So
from one above its mean on, its tail is no more than that of trials of one chance (Hoeffding, 1956).
"""

import math

import numpy as np

from duckhui.mining.helpers import Array
from duckhui.mining.jit import kernel

_ROUNDING = 1e-9


def p_values(supports: Array, totals: Array, own_baskets: Array, all_baskets: Array) -> Array:
    """From the supports in the segment, those by class in all baskets, and the baskets by class."""
    certain = np.maximum(totals + own_baskets - all_baskets, 0).sum(axis=1)
    trials = np.minimum(totals, own_baskets).sum(axis=1) - certain
    means = (totals * own_baskets.astype(float) / np.maximum(all_baskets, 1)).sum(axis=1)
    tails = np.empty(len(supports))
    _binomial_tails(supports - certain, trials, means - certain, tails)
    return tails


@kernel
def _binomial_tails(counts: Array, trials: Array, means: Array, tails: Array) -> None:
    for row in range(len(counts)):
        count, size, tails[row] = counts[row], trials[row], 1.0
        if count < means[row] + 1 - _ROUNDING:
            continue
        chance = means[row] / size
        ways = math.lgamma(size + 1) - math.lgamma(count + 1) - math.lgamma(size - count + 1)
        term = math.exp(ways + count * math.log(chance) + (size - count) * math.log1p(-chance))
        total = 0.0
        while term > total * 1e-17:
            total += term
            term *= (size - count) / (count + 1) * chance / (1 - chance)
            count += 1
        tails[row] = total


def least_support(own_baskets: int, all_baskets: int, critical: float) -> int:
    """With fewer baskets, not even an itemset that the rest lacks could reach the critical value."""
    if critical == 0:
        return 1
    drawn = np.arange(own_baskets)
    logs = np.cumsum(np.log((own_baskets - drawn) / (all_baskets - drawn)))
    return 1 + int(np.count_nonzero(logs > math.log(critical) + 1e-6))
