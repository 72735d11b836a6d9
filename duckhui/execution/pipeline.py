"""COUI-Mine on more baskets than fit in memory: the trees of one range of items at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.execution import partitions
from duckhui.execution.shuffle import Range, deal
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import ALL, CLOSED, MAXIMAL, Constraints
from duckhui.mining.coui import run as coui
from duckhui.mining.coui.maximal import keep_maximal
from duckhui.mining.coui.ranking import Excerpt
from duckhui.mining.coui.top_k import Podium, best_rows
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.jit import Array
from duckhui.mining.postings import count_covers
from duckhui.runtime.budget import Budget

_MOST_OPEN_FILES = 200


class StoredBaskets(NamedTuple):
    scan: Callable[[], Iterator[Baskets]]  # all baskets, in batches
    ranks: Array  # by item number: rising with TWU, and -1 for a hopeless item
    supports: Array  # by item number
    basket_count: int


class RangeTask(NamedTuple):
    """All that mining one range needs. It can be pickled and sent to another machine."""

    scope: coui.Scope
    required: Array

    def run(self, budget: Budget | None = None) -> Itemsets:
        """The itemsets whose item of lowest rank is in the range."""
        assert self.scope.excerpt
        item_count = len(self.scope.excerpt.ranks)
        return coui.mine([self.scope], item_count, self.required, budget or Budget()).itemsets


def mine_in_ranges(
    stored: StoredBaskets,
    constraints: Constraints,
    required: Array,
    capacity: int,
    spill_folder: str,
    budget: Budget,
) -> Itemsets:
    """`capacity` is the number of lines that may be in memory at once."""
    return _Ranges(stored, required, capacity, spill_folder, budget).mine(constraints)


class _Ranges:
    def __init__(
        self,
        stored: StoredBaskets,
        required: Array,
        capacity: int,
        spill_folder: str,
        budget: Budget,
    ) -> None:
        self._stored, self._required, self._capacity = stored, required, capacity
        self._spill_folder, self._budget = spill_folder, budget
        self._line_count = int(stored.supports.sum())
        self._rank_count = int(stored.ranks.max()) + 1

    def mine(self, constraints: Constraints) -> Itemsets:
        ranks = self._stored.ranks
        if (ranks[self._required] < 0).any():
            return Itemsets.blank(0, 0)
        if self._line_count > self._capacity:
            return (
                self._with_exact_bond(constraints)
                if constraints.min_bond
                else self._range_by_range(constraints)
            )
        batches = (
            partitions.select(batch, np.arange(batch.size), ranks, 0) for batch in self._scan()
        )
        return self._task(batches, 0, self._rank_count, constraints).run(self._budget)

    def _scan(self) -> Iterator[Baskets]:
        for batch in self._stored.scan():
            self._budget.check()
            yield batch

    def _range_by_range(self, constraints: Constraints) -> Itemsets:
        whole = constraints.kind == CLOSED  # Only whole baskets can show that an itemset is closed.
        ranges = self._cut_ranges(whole)
        self._budget.portion = 1 / max(len(ranges), 1)
        podium, parts = Podium(constraints), []
        rows = items = 0
        for (first, stop, _), batches in self._deal(ranges, whole):
            itemsets = self._task(batches, first, stop, podium.bar[0]).run(self._budget)
            if constraints.top_k:
                podium.offer(itemsets)
            else:
                parts.append(itemsets)
                rows, items = rows + itemsets.size, items + len(itemsets.items)
                self._budget.check_results(rows, items, provisional=constraints.kind == MAXIMAL)
        found = podium.settle() if constraints.top_k else Itemsets.join(parts)
        return self._checked(
            keep_maximal(found, self._budget) if constraints.kind == MAXIMAL else found
        )

    def _checked(self, itemsets: Itemsets) -> Itemsets:
        self._budget.check_results(itemsets.size, len(itemsets.items))
        return itemsets

    def _cut_ranges(self, whole: bool) -> list[Range]:
        """From the highest TWU down, as top-k likes it."""
        ranks = self._stored.ranks
        volumes, own = np.zeros(self._rank_count, np.int64), np.empty(len(ranks) + 1, np.int32)
        for batch in self._scan():
            partitions.add_volumes(batch, ranks, whole, own, volumes)
        # No wanted itemset starts after a required item.
        stop = int(ranks[self._required].min(initial=self._rank_count - 1)) + 1
        before = np.append(0, np.cumsum(volumes))
        edges = [stop]
        while edges[-1] > 0:
            fitting = int(np.searchsorted(before, before[edges[-1]] - self._capacity))
            edges.append(min(fitting, edges[-1] - 1))
        return [Range(low, high, int(before[high] - before[low])) for high, low in pairwise(edges)]

    def _deal(self, ranges: list[Range], whole: bool) -> Iterator[tuple[Range, Iterator[Baskets]]]:
        """A pass over the array for each range would take quadratic time. So one pass serves many
        ranges, together about as large as the array."""
        while ranges:
            totals = np.cumsum([each.lines for each in ranges[:_MOST_OPEN_FILES]])
            count = int(np.searchsorted(totals, 2 * self._line_count)) + 1
            wave, ranges = ranges[:count], ranges[count:]
            yield from deal(self._scan(), wave, self._stored.ranks, whole, self._spill_folder)

    def _task(
        self, batches: Iterable[Baskets], first: int, stop: int, constraints: Constraints
    ) -> RangeTask:
        excerpt = Excerpt(*self._stored[1:], first, stop)
        parts, lines = [], 0
        for batch in batches:
            parts.append(batch)
            lines += len(batch.items)
            if lines > self._capacity:  # One item is in a great many baskets.
                parts = [partitions.merge_identical(partitions.concatenate(parts), excerpt)]
                lines = len(parts[0].items)
                if lines > 0.9 * self._capacity:
                    raise LimitError(
                        "The baskets of one item, even merged, are more than memory_limit can "
                        "hold: raise it or the threshold, or leave the commonest items out with "
                        "excluding."
                    )
        return RangeTask(
            coui.Scope(partitions.concatenate(parts), constraints, excerpt), self._required
        )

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
        if 0 < constraints.top_k < bonded.size:
            bonded = bonded.take(best_rows(bonded, constraints.top_k))
        return self._checked(
            keep_maximal(bonded, self._budget) if constraints.kind == MAXIMAL else bonded
        )

    def _covers(self, itemsets: Itemsets) -> Array:
        ranks = self._stored.ranks
        covers = np.zeros(itemsets.size, np.int64)
        members = self._rank_count - 1 - ranks[itemsets.items]  # The commonest come first.
        for batch in self._scan():
            lines = ranks[batch.items] >= 0
            basket = np.repeat(np.arange(batch.size), np.diff(batch.starts))[lines]
            item = self._rank_count - 1 - ranks[batch.items[lines]]
            covers += count_covers(basket, item, itemsets.starts, members, self._budget)
        return covers
