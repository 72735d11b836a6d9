"""Merging the itemsets of partitions, which are disjoint, into the result."""

from duckhui.mining.constraints import MAXIMAL, Constraints
from duckhui.mining.coui.maximal import keep_maximal
from duckhui.mining.coui.top_k import TopKCollector
from duckhui.mining.itemsets import Itemsets
from duckhui.runtime.budget import Budget


class Merger:
    def __init__(self, constraints: Constraints, budget: Budget) -> None:
        self._best, self._budget = TopKCollector(constraints), budget
        self._parts: list[Itemsets] = []
        self._rows = self._items = 0

    @property
    def constraints(self) -> Constraints:
        """For the next partition: with top-k, the threshold has risen."""
        return self._best.threshold[0]

    def add(self, itemsets: Itemsets) -> None:
        if self.constraints.top_k:
            self._best.offer(itemsets)
            return
        self._parts.append(itemsets)
        self._rows += itemsets.size
        self._items += len(itemsets.items)
        self._budget.check_results(self._rows, self._items, self.constraints.kind == MAXIMAL)

    def result(self) -> Itemsets:
        found = self._best.settle() if self.constraints.top_k else Itemsets.join(self._parts)
        if self.constraints.kind == MAXIMAL:
            found = keep_maximal(found, self._budget)
        self._budget.check_results(found.size, len(found.items))
        return found
