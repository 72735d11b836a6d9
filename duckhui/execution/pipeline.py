"""COUI-Mine on more baskets than fit in memory: partition, mine each partition, merge."""

from collections.abc import Iterator

import numpy as np

from duckhui.execution import batches, tasks
from duckhui.execution.merge import Merger
from duckhui.execution.partition import StoredBaskets, cut_ranges, shuffle
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import ALL, CLOSED, MAXIMAL, Constraints
from duckhui.mining.coui.problem import ItemRange
from duckhui.mining.covers import count_covers
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets
from duckhui.runtime.budget import Budget


class Pipeline:
    def __init__(
        self,
        stored: StoredBaskets,
        min_utility: int,
        min_support: int,
        required: Array,
        capacity: int,
        spill_folder: str,
        budget: Budget,
    ) -> None:
        """`capacity` is the number of lines that may be in memory at once."""

        def scan() -> Iterator[Baskets]:
            for batch in stored.scan():
                budget.check()
                yield batch

        self._stored, self._required = stored._replace(scan=scan), required
        self._min_utility, self._min_support = min_utility, min_support
        self._capacity, self._spill_folder, self._budget = capacity, spill_folder, budget

    def mine(self, constraints: Constraints) -> Itemsets:
        scan, ranks, supports, _ = self._stored
        if (ranks[self._required] < 0).any():
            return Itemsets.blank(0, 0)
        if supports.sum() > self._capacity:
            by_ranges = self._with_exact_bond if constraints.min_bond else self._range_by_range
            return by_ranges(constraints)
        promising = (batches.select(batch, np.arange(batch.size), ranks, 0) for batch in scan())
        task = self._task(0, int(ranks.max()) + 1, constraints, self._min_utility)
        return tasks.mine_partition(task, promising, self._budget)

    def _task(
        self, first: int, stop: int, constraints: Constraints, min_utility: int
    ) -> tasks.Task:
        item_range = ItemRange(*self._stored[1:3], first, stop)
        return tasks.Task(
            item_range,
            constraints,
            min_utility,
            self._min_support,
            self._required,
            self._stored.basket_count,
            self._capacity,
        )

    def _range_by_range(self, constraints: Constraints) -> Itemsets:
        whole = constraints.kind == CLOSED  # Only whole baskets can show that an itemset is closed.
        ranges = cut_ranges(self._stored, self._required, whole, self._capacity)
        self._budget.portion = 1 / max(len(ranges), 1)
        merger = Merger(constraints, self._min_utility, self._budget)
        for (first, stop, _), baskets in shuffle(self._stored, ranges, whole, self._spill_folder):
            task = self._task(first, stop, constraints, merger.min_utility)
            merger.add(tasks.mine_partition(task, baskets, self._budget))
        return merger.result()

    def _with_exact_bond(self, constraints: Constraints) -> Itemsets:
        """Bond counts baskets outside any range, so a pass afterwards settles it.

        The search prunes by all-confidence, which is never less.
        """
        looser = constraints._replace(
            min_bond=0.0,
            min_all_confidence=max(constraints.min_all_confidence, constraints.min_bond),
            kind=ALL if constraints.kind == MAXIMAL else constraints.kind,
        )
        while True:
            with self._budget.provisionally():
                found = self._range_by_range(looser)
            bonded = found.take(
                np.flatnonzero(found.supports / self._covers(found) >= constraints.min_bond)
            )
            if bonded.size >= constraints.top_k or found.size < looser.top_k:
                break
            looser = looser._replace(top_k=8 * looser.top_k)
        merger = Merger(constraints, self._min_utility, self._budget)
        merger.add(bonded)
        return merger.result()

    def _covers(self, itemsets: Itemsets) -> Array:
        ranks = self._stored.ranks
        covers = np.zeros(itemsets.size, np.int64)
        members = ranks.max() - ranks[itemsets.items]  # The commonest come first.
        for batch in self._stored.scan():
            lines = ranks[batch.items] >= 0
            basket = np.repeat(np.arange(batch.size), np.diff(batch.starts))[lines]
            item = ranks.max() - ranks[batch.items[lines]]
            covers += count_covers(basket, item, itemsets.starts, members, self._budget)
        return covers
