"""The k best itemsets so far, and the threshold they set."""

import threading

import numpy as np

from duckhui.mining.goal import Goal
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.jit import Array
from duckhui.mining.walker import NO_RIVAL


class Podium:
    """Keeps the best by higher utility, then fewer items, then the smaller itemset."""

    def __init__(self, goal: Goal) -> None:
        self.best = Itemsets.blank(0, 0)
        # The goal to search with now, and the itemset to beat on a tie with its threshold.
        self.bar: tuple[Goal, Array] = (goal, NO_RIVAL)
        self._size = goal.top_k
        self._newcomers: list[Itemsets] = []
        self._waiting = 0
        self._lock = threading.Lock()

    def offer(self, itemsets: Itemsets) -> None:
        with self._lock:
            self._newcomers.append(itemsets)
            self._waiting += itemsets.size
            if self._waiting * 16 >= self._size:  # Else a large k would be sifted too often.
                self.settle()

    def settle(self) -> Itemsets:
        pool = Itemsets.join([self.best, *self._newcomers])
        self._newcomers, self._waiting = [], 0
        if pool.size >= self._size:
            rows = best_rows(pool, self._size)
            pool = pool.take(rows)
            rival = pool.items[pool.starts[-2] :].copy()
            self.bar = (self.bar[0]._replace(min_utility=int(pool.utilities[-1])), rival)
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
