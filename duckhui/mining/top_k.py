"""The k best itemsets so far, and the threshold they set."""

import numpy as np

from duckhui.mining.goal import UNLIMITED, Goal
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.jit import Array
from duckhui.mining.walker import NO_RIVAL

# Among long baskets the threshold can creep up through millions of itemsets that are each beaten
# soon after. Then the search leaps to a multiple of it. If the k best fall short of that guess, it
# runs again from the threshold it has proved, with the next, smaller leap.
LEAPS = (2.0, 1.2, 1.0)
_PATIENCE = 100_000  # itemsets offered, besides k, before a leap


class Podium:
    """Keeps the best by higher utility, then fewer items, then the smaller itemset."""

    def __init__(self, goal: Goal, leap: float = 1.0) -> None:
        self.best = Itemsets.blank(0, 0)
        self.proved = goal  # The k best reach its threshold.
        # The goal to search with now, and the itemset to beat on a tie with its threshold.
        self.bar: tuple[Goal, Array] = (goal, NO_RIVAL)
        self._leap = leap
        self._newcomers: list[Itemsets] = []
        self._waiting = self._since_leap = 0

    @property
    def guessed_too_high(self) -> bool:
        return self.bar[0].min_utility > self.proved.min_utility

    def offer(self, itemsets: Itemsets) -> None:
        self._newcomers.append(itemsets)
        self._waiting += itemsets.size
        self._since_leap += itemsets.size
        if self._waiting * 8 >= self.proved.top_k:  # Else a large k would be sifted too often.
            self.settle()
        if self._since_leap > self.proved.top_k + _PATIENCE and self._leap > 1:
            self._since_leap = 0
            guess = min(int(self._leap * self.proved.min_utility), UNLIMITED)
            if guess > self.bar[0].min_utility:
                self.bar = (self.proved._replace(min_utility=guess), NO_RIVAL)

    def settle(self) -> Itemsets:
        pool = Itemsets.join([self.best, *self._newcomers])
        self._newcomers, self._waiting = [], 0
        if pool.size >= self.proved.top_k:
            pool = pool.take(best_rows(pool, self.proved.top_k))
            self.proved = self.proved._replace(min_utility=int(pool.utilities[-1]))
            if not self.guessed_too_high:
                self.bar = (self.proved, pool.items[pool.starts[-2] :].copy())
        self.best = pool
        return pool


def best_rows(pool: Itemsets, count: int) -> Array:
    """The rows of the `count` best, with the worst of them last."""
    rows = np.arange(pool.size)
    certain = []
    for cost in (-pool.utilities, pool.lengths):
        costs = cost[rows]
        edge = np.partition(costs, count - 1)[count - 1]
        certain.append(rows[costs < edge])
        count -= len(certain[-1])
        rows = rows[costs == edge]
    # Big-endian bytes compare as the numbers do, so each tied itemset sorts as one string.
    tied = pool.take(rows).items.astype(">u4").view(f"S{4 * edge}")
    return np.concatenate([*certain, rows[np.argsort(tied)[:count]]])
