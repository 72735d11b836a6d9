"""COUI-Mine on more baskets than fit in memory: the trees of one range of items at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.mining import coui, excerpts
from duckhui.mining.baskets import Baskets
from duckhui.mining.goal import ALL, CLOSED, MAXIMAL, Goal
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.jit import Array
from duckhui.mining.maximal import keep_maximal
from duckhui.mining.postings import count_covers
from duckhui.mining.ranking import Excerpt
from duckhui.mining.spill import Range, deal
from duckhui.mining.top_k import Podium, best_rows
from duckhui.watch import Watch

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

    def run(self, watch: Watch | None = None) -> Itemsets:
        """The itemsets whose item of lowest rank is in the range."""
        assert self.scope.excerpt
        item_count = len(self.scope.excerpt.ranks)
        return coui.mine([self.scope], item_count, self.required, watch or Watch()).itemsets


def mine_in_ranges(
    stored: StoredBaskets,
    goal: Goal,
    required: Array,
    capacity: int,
    spill_folder: str,
    watch: Watch,
) -> Itemsets:
    """`capacity` is the number of lines that may be in memory at once."""
    return _Ranges(stored, required, capacity, spill_folder, watch).mine(goal)


class _Ranges:
    def __init__(
        self, stored: StoredBaskets, required: Array, capacity: int, spill_folder: str, watch: Watch
    ) -> None:
        self._stored, self._required, self._capacity = stored, required, capacity
        self._spill_folder, self._watch = spill_folder, watch
        self._line_count = int(stored.supports.sum())
        self._rank_count = int(stored.ranks.max()) + 1

    def mine(self, goal: Goal) -> Itemsets:
        ranks = self._stored.ranks
        if (ranks[self._required] < 0).any():
            return Itemsets.blank(0, 0)
        if self._line_count > self._capacity:
            return self._with_exact_bond(goal) if goal.min_bond else self._range_by_range(goal)
        batches = (
            excerpts.select(batch, np.arange(batch.size), ranks, 0) for batch in self._scan()
        )
        return self._task(batches, 0, self._rank_count, goal).run(self._watch)

    def _scan(self) -> Iterator[Baskets]:
        for batch in self._stored.scan():
            self._watch.check()
            yield batch

    def _range_by_range(self, goal: Goal) -> Itemsets:
        whole = goal.kind == CLOSED  # Only whole baskets can show that an itemset is closed.
        ranges = self._cut_ranges(whole)
        self._watch.portion = 1 / max(len(ranges), 1)
        podium, parts = Podium(goal), []
        rows = items = 0
        for (first, stop, _), batches in self._deal(ranges, whole):
            itemsets = self._task(batches, first, stop, podium.bar[0]).run(self._watch)
            if goal.top_k:
                podium.offer(itemsets)
            else:
                parts.append(itemsets)
                rows, items = rows + itemsets.size, items + len(itemsets.items)
                self._watch.check_results(rows, items, provisional=goal.kind == MAXIMAL)
        found = podium.settle() if goal.top_k else Itemsets.join(parts)
        return self._checked(keep_maximal(found, self._watch) if goal.kind == MAXIMAL else found)

    def _checked(self, itemsets: Itemsets) -> Itemsets:
        self._watch.check_results(itemsets.size, len(itemsets.items))
        return itemsets

    def _cut_ranges(self, whole: bool) -> list[Range]:
        """From the highest TWU down, as top-k likes it."""
        ranks = self._stored.ranks
        volumes, own = np.zeros(self._rank_count, np.int64), np.empty(len(ranks) + 1, np.int32)
        for batch in self._scan():
            excerpts.add_volumes(batch, ranks, whole, own, volumes)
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

    def _task(self, batches: Iterable[Baskets], first: int, stop: int, goal: Goal) -> RangeTask:
        excerpt = Excerpt(*self._stored[1:], first, stop)
        parts, lines = [], 0
        for batch in batches:
            parts.append(batch)
            lines += len(batch.items)
            if lines > self._capacity:  # One item is in a great many baskets.
                parts = [excerpts.merge_identical(excerpts.concatenate(parts), excerpt)]
                lines = len(parts[0].items)
                if lines > 0.9 * self._capacity:
                    raise LimitError(
                        "The baskets of one item, even merged, are more than memory_limit can "
                        "hold: raise it or the threshold, or leave the commonest items out with "
                        "excluding."
                    )
        return RangeTask(coui.Scope(excerpts.concatenate(parts), goal, excerpt), self._required)

    def _with_exact_bond(self, goal: Goal) -> Itemsets:
        """Bond counts baskets outside any range, so a pass afterwards settles it.

        The search prunes by all-confidence, which is never less.
        """
        looser = goal._replace(
            min_bond=0.0,
            min_all_confidence=max(goal.min_all_confidence, goal.min_bond),
            kind=ALL if goal.kind == MAXIMAL else goal.kind,
        )
        while True:
            with self._watch.provisionally():
                found = self._range_by_range(looser)
            bonded = found.take(
                np.flatnonzero(found.supports / self._covers(found) >= goal.min_bond)
            )
            if bonded.size >= goal.top_k or found.size < looser.top_k:
                break
            looser = looser._replace(top_k=8 * looser.top_k)
        if 0 < goal.top_k < bonded.size:
            bonded = bonded.take(best_rows(bonded, goal.top_k))
        return self._checked(keep_maximal(bonded, self._watch) if goal.kind == MAXIMAL else bonded)

    def _covers(self, itemsets: Itemsets) -> Array:
        ranks = self._stored.ranks
        covers = np.zeros(itemsets.size, np.int64)
        members = self._rank_count - 1 - ranks[itemsets.items]  # The commonest come first.
        for batch in self._scan():
            lines = ranks[batch.items] >= 0
            basket = np.repeat(np.arange(batch.size), np.diff(batch.starts))[lines]
            item = self._rank_count - 1 - ranks[batch.items[lines]]
            covers += count_covers(basket, item, itemsets.starts, members, self._watch)
        return covers
