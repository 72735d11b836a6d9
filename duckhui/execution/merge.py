"""Merging the itemsets of partitions, which are disjoint, into the result."""

from duckhui.mining.constraints import MAXIMAL, Constraints
from duckhui.mining.coui.maximal import keep_maximal
from duckhui.mining.coui.top_k import keep_best
from duckhui.mining.itemsets import Itemsets
from duckhui.runtime.budget import Budget


class Merger:
    def __init__(self, constraints: Constraints, min_utility: int, budget: Budget) -> None:
        self.min_utility = min_utility  # for the next partition: top-k raises it
        self._constraints, self._budget = constraints, budget
        self._parts: list[Itemsets] = []
        self._rows = self._items = 0

    def add(self, itemsets: Itemsets) -> None:
        self._parts.append(itemsets)
        if top_k := self._constraints.top_k:
            self._parts = [
                best := keep_best(Itemsets.join(self._parts), top_k, self._constraints.measure)
            ]
            if best.size == top_k:
                self.min_utility = int(best.utilities[-1])
            return
        self._rows += itemsets.size
        self._items += len(itemsets.items)
        self._budget.check_results(self._rows, self._items, self._constraints.kind == MAXIMAL)

    def result(self) -> Itemsets:
        found = Itemsets.join(self._parts)
        if self._constraints.kind == MAXIMAL:
            found = keep_maximal(found, self._budget)
        self._budget.check_results(found.size, len(found.items))
        return found
