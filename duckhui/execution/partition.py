"""Partitioning: the passes that rank the items, cut them into ranges and shuffle each range's baskets."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckhui.execution import trees
from duckhui.execution.pieces import pieces, put_baskets, single_items
from duckhui.execution.runner import Runner
from duckhui.execution.scratch import Area, Run, Selection
from duckhui.execution.trees import Ranking
from duckhui.mining.baskets import Baskets, Sales
from duckhui.mining.helpers import Array
from duckhui.mining.postings import Postings
from duckhui.runtime.budget import Budget

_MOST_PAIR_SLOTS = 1 << 22
_MOST_BEST = 8  # lines of a basket. Beyond that, a bound counts them all.

Read = Callable[[Selection, Budget], Iterator[Baskets]]


class Range(NamedTuple):
    """The trees of the items of rank [first, stop)."""

    first: int
    stop: int
    lines: int  # at most


def weigh(
    runner: Runner, baskets: Selection, is_kept: Array, required: Array, longest: int
) -> Array:
    """The sums of `trees.weigh`."""
    task = partial(_weigh, runner.piece_lines, is_kept, required, longest)
    return sum(runner.over("counting items", task, baskets), np.zeros((len(is_kept), 4), np.int64))


def _weigh(
    lines: int, is_kept: Array, required: Array, longest: int, share: Selection, budget: Budget
) -> Array:
    sums, is_required = np.zeros((len(is_kept), 4), np.int64), np.zeros(len(is_kept), np.bool_)
    is_required[required] = True
    for piece in pieces(share, lines, budget):
        trees.weigh(
            piece.baskets,
            is_kept,
            is_required,
            len(required),
            longest,
            np.empty(_MOST_BEST, np.int64),
            sums,
        )
    return sums


def _ranked(lines: int, ranking: Ranking, share: Selection, budget: Budget) -> Iterator[Baskets]:
    return (trees.ranked(piece.baskets, ranking) for piece in pieces(share, lines, budget))


class Partitioner:
    def __init__(
        self, runner: Runner, baskets: Selection, ranking: Ranking, min_utility: int,
        min_support: int, pairs: Postings | None,
    ) -> None:  # fmt: skip
        """`pairs` are the only ones that a result may have, if there is such a rule."""
        self._runner, self._baskets, self._ranking = runner, baskets, ranking
        self._read: Read = partial(_ranked, runner.piece_lines, ranking)
        count = len(ranking.numbers)
        wanted = min(count * (count - 1) // 2, runner.capacity, _MOST_PAIR_SLOTS - 1)
        self._is_promising = np.ones(1 << wanted.bit_length(), np.bool_)
        if pairs is not None:
            self._keep_only(pairs)
        if min_utility > 1:
            self._keep_reaching(min_utility, by_support=False)
        elif min_support > 1:
            self._keep_reaching(min_support, by_support=True)

    def _keep_only(self, pairs: Postings) -> None:
        ranks, slots = self._ranking.ranks, len(self._is_promising)
        ends = np.repeat(ranks, np.diff(pairs.starts)), ranks[pairs.baskets]
        lows, highs = np.minimum(*ends), np.maximum(*ends)
        own = trees.pair_slot(lows[lows >= 0], highs[lows >= 0], len(self._ranking.numbers), slots)
        self._is_promising[:] = False
        self._is_promising[own] = True

    def _keep_reaching(self, least: int, by_support: bool) -> None:
        bounds = np.zeros(len(self._is_promising), np.int64)
        task = partial(_bound_pairs, self._read, self._ranking, by_support, least, len(bounds))
        for own in self._runner.over("counting pairs", task, self._baskets):
            bounds += np.minimum(own, least - bounds)
        self._is_promising &= bounds >= least

    def cut(self, capacity: int) -> list[Range]:
        """From the highest TWU down, as top-k likes it. Only a single tree can pass `capacity`."""
        task = partial(_volumes, self._read, self._ranking, self._is_promising)
        volumes = sum(self._runner.over("measuring trees", task, self._baskets), np.int64(1))
        before, edges = np.append(0, np.cumsum(volumes)), [self._ranking.first_required]
        while edges[-1] > self._ranking.first_pivot:
            fitting = int(np.searchsorted(before, before[edges[-1]] - capacity))
            edges.append(max(min(fitting, edges[-1] - 1), self._ranking.first_pivot))
        return [Range(low, high, int(before[high] - before[low])) for high, low in pairwise(edges)]

    def shuffle(self, ranges: list[Range], area: Area) -> dict[int, Selection]:
        """The baskets of each range by its first rank, in one pass."""
        range_of_rank = np.full(len(self._ranking.numbers), -1)
        for key, each in enumerate(ranges):
            range_of_rank[each.first : each.stop] = key
        task = partial(_project, self._read, self._ranking, self._is_promising, range_of_rank, area)
        runs = [run for own in self._runner.over("shuffling", task, self._baskets) for run in own]
        return {each.first: Selection(runs, key, key + 1) for key, each in enumerate(ranges)}


def _bound_pairs(
    read: Read, ranking: Ranking, by_support: bool, least: int, slots: int, share: Selection,
    budget: Budget,
) -> Array:  # fmt: skip
    bounds = np.zeros(slots, np.int64)
    for piece in read(share, budget):
        trees.bound_pairs(piece, ranking, by_support, least, np.empty(_MOST_BEST, np.int64), bounds)
    return bounds


def _volumes(
    read: Read, ranking: Ranking, is_promising: Array, share: Selection, budget: Budget
) -> Array:
    volumes, marks = np.zeros(len(ranking.numbers), np.int64), np.zeros(len(ranking.numbers), bool)
    for piece in read(share, budget):
        trees.add_volumes(piece, ranking, is_promising, marks, volumes)
    return volumes


def _project(
    read: Read, ranking: Ranking, is_promising: Array, range_of_rank: Array, area: Area,
    share: Selection, budget: Budget,
) -> list[Run]:  # fmt: skip
    runs, lone = [], np.zeros(len(ranking.numbers), trees.LONE)
    for piece in read(share, budget):
        for ranges, baskets in trees.project(piece, ranking, is_promising, range_of_rank, lone):
            budget.check()
            runs += [put_baskets(area, ranges, Sales(baskets))] if baskets.size else []
    ranks = np.flatnonzero(lone["weight"])
    merged = single_items(ranking.numbers[ranks], lone["units"][ranks], lone["weight"][ranks])
    return [*runs, put_baskets(area, range_of_rank[ranks], Sales(merged))]
