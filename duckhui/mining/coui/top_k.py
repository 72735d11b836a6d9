"""The k best itemsets so far, and the threshold they set."""

import numpy as np

from duckhui.mining.constraints import UNLIMITED, Constraints
from duckhui.mining.coui.state import NO_KTH_ITEMSET
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, ResultBlock, decode

# Among long baskets the threshold can creep up through millions of itemsets that are each beaten
# soon after. Then the search leaps to a multiple of it. If the k best fall short of that guess, it
# runs again from the threshold it has proved, with the next, smaller trial.
TRIAL_FACTORS = (2.0, 1.2, 1.0)
_PATIENCE = 100_000  # itemsets offered, besides a few k, before a trial


class TopKCollector:
    """Keeps the best by higher utility, then fewer items, then the smaller itemset.

    The threshold needs only utilities, so most newcomers are beaten before they are decoded.
    """

    def __init__(self, constraints: Constraints, trial: float = 1.0) -> None:
        self._best = Itemsets.blank(0, 0)  # as of the last `settle`
        self.proved = constraints  # The k best reach its threshold.
        # The constraints to search with now, and the itemset to beat on a tie with its threshold.
        self.threshold: tuple[Constraints, Array] = (constraints, NO_KTH_ITEMSET)
        self._utilities = np.empty(0, np.int64)  # of the k best, in no order
        self._trial = trial
        self._newcomers: list[ResultBlock | Itemsets] = []
        self._unranked: list[Array] = []  # the utilities of the latest
        self._waiting = self._since_trial = 0

    @property
    def size(self) -> int:
        return len(self._utilities)

    @property
    def item_count(self) -> int:
        return len(self._best.items)

    @property
    def guessed_too_high(self) -> bool:
        return self.threshold[0].min_utility > self.proved.min_utility

    def offer(self, found: ResultBlock | Itemsets) -> None:
        top_k = self.proved.top_k
        self._newcomers.append(found)
        self._unranked.append(found.utilities)
        self._waiting += found.size
        self._since_trial += found.size
        if sum(map(len, self._unranked)) * 8 < top_k:  # A large k would be ranked too often.
            return
        is_tied = not self._raise_threshold() and self.size == top_k
        if is_tied or self._waiting > 2 * top_k + _PATIENCE:
            self.settle()
        if self._since_trial > 4 * top_k + _PATIENCE and self._trial > 1:
            self._since_trial = 0
            guess = min(int(self._trial * self.proved.min_utility), UNLIMITED)
            if guess > self.threshold[0].min_utility:
                self.threshold = (self.proved._replace(min_utility=guess), NO_KTH_ITEMSET)

    def _raise_threshold(self) -> bool:
        """Returns whether it rose."""
        self._utilities, self._unranked = np.concatenate([self._utilities, *self._unranked]), []
        beaten = len(self._utilities) - self.proved.top_k
        if beaten < 0:
            return False
        self._utilities.partition(beaten)
        self._utilities = self._utilities[beaten:]
        if self._utilities[0] <= self.proved.min_utility:
            return False
        self.proved = self.proved._replace(min_utility=int(self._utilities[0]))
        if not self.guessed_too_high:
            self.threshold = (self.proved, NO_KTH_ITEMSET)
        return True

    def settle(self) -> Itemsets:
        """Sift the newcomers, and name the kth_itemset that breaks ties."""
        self._raise_threshold()
        parts = []
        for found in (self._best, *self._newcomers):
            rows = np.flatnonzero(found.utilities >= self.proved.min_utility)
            if len(rows):
                parts.append(
                    (decode(found) if isinstance(found, ResultBlock) else found).take(rows)
                )
        pool = Itemsets.join(parts)
        self._newcomers, self._waiting = [], 0
        if pool.size >= self.proved.top_k:
            pool = pool.take(best_rows(pool, self.proved.top_k))
            if not self.guessed_too_high:
                self.threshold = (self.proved, pool.items[pool.starts[-2] :].copy())
        self._best = pool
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
