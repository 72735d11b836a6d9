"""Counting and weighing in a scope that is larger than memory, a piece at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.execution.lines import Spilled
from duckhui.execution.pieces import pieces
from duckhui.execution.scratch import Area, Run, Selection
from duckhui.mining.arrow import to_arrow, to_numpy
from duckhui.mining.baskets import Baskets, Sales
from duckhui.mining.chance.measuring import COUNT, WEIGH, Measured, Measurer, Questions
from duckhui.mining.chance.pairs import count_pairs
from duckhui.mining.chance.vertical import Vertical, summarise
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import starts_of
from duckhui.runtime.budget import Budget

_TALLIES_PER_LINE = 4  # So many take the room of one line in a piece.


class _Layout(NamedTuple):
    """How a task lays its pieces out. All have the same size classes."""

    lines: int
    item_count: int
    longest: int
    parents: Array

    def summary(self) -> Vertical:
        return Vertical.with_room(self.item_count, self.item_count, 0, 0, self.longest).under(
            self.parents
        )

    def pieces(self, share: Selection, budget: Budget) -> Iterator[tuple[Sales, Vertical]]:
        for piece in pieces(share, self.lines, budget):
            sizes = self.item_count, self.item_count, piece.baskets.size, len(piece.baskets.items)
            yield piece._replace(parents=self.parents), Vertical.with_room(*sizes, self.longest)


class _KeyCounts:
    """Counts of keys `high << 32 | low`, as sorted runs. One task fills it."""

    def __init__(self, area: Area, highs: int, room: int) -> None:
        self.runs: list[Run] = []
        self.sizes = np.zeros(highs, np.int64)  # rows by high part
        self._area, self._room = area, room
        self._waiting: list[tuple[Array, Array]] = []

    def add(self, keys: Array, counts: Array | None = None) -> None:
        self._waiting.append((keys.copy(), np.ones_like(keys) if counts is None else counts.copy()))
        if sum(len(keys) for keys, _ in self._waiting) > self._room:
            self.flush()

    def flush(self) -> "_KeyCounts":
        if self._waiting:
            (keys, counts), self._waiting = _summed(self._waiting), []
            self.sizes += np.bincount(keys >> 32, minlength=len(self.sizes))
            columns = [to_arrow(keys), to_arrow(counts)]
            self.runs.append(self._area.put(pa.RecordBatch.from_arrays(columns, ["key", "count"])))
        return self


def _summed(parts: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    keys, counts = map(np.concatenate, zip(np.empty((2, 0), np.int64), *parts, strict=True))
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[firsts], np.add.reduceat(counts[order], firsts)


def _sum_range(rows: Selection, least: int, _: Budget) -> tuple[Array, Array]:
    keys, counts = _summed(
        (to_numpy(s.column("key")), to_numpy(s.column("count"))) for s in rows.slices()
    )
    return keys[counts >= least], counts[counts >= least]


def _edges(sizes: Array, room: int) -> Iterator[tuple[int, int]]:
    """Ranges of about `room` in all, or of one."""
    firsts = np.flatnonzero(np.diff(starts_of(sizes)[:-1] // room, prepend=-1))
    return pairwise([*firsts.tolist(), len(sizes)])


class PieceCounter:
    def __init__(self, spilled: Spilled, baskets: Selection, item_count: int) -> None:
        self._runner, self._baskets = spilled.runner, baskets
        self._layout = _Layout(
            spilled.runner.piece_lines, item_count, spilled.longest, spilled.parents
        )

    @cached_property
    def vertical(self) -> Vertical:
        """The whole scope's items, classes and supports. An item's local id is its number."""
        whole = self._layout.summary()
        whole.facts["item_count"], whole.supports[:] = len(whole.local), 0
        whole.items["number"] = np.arange(len(whole.local))
        whole.local[:] = whole.items["number"] + 1
        task = partial(_summarise, self._layout)
        for numbers, supports, classes in self._runner.over("counting items", task, self._baskets):
            whole.supports[numbers] += supports
            whole.classes["baskets"] += classes["baskets"]
            whole.classes["longest"] = np.maximum(whole.classes["longest"], classes["longest"])
        whole.items["support"] = whole.supports.sum(axis=1)
        summarise(whole, Baskets.blank(0, 0))
        return whole

    def pairs_with(self, min_support: int, baskets: Selection) -> Iterator[tuple[Array, Array]]:
        is_frequent = self.vertical.items["support"] >= min_support
        with self._runner.scratch.area() as area:
            task = partial(_count_pairs, self._layout, is_frequent, area)
            counted = list(self._runner.over("counting pairs", task, baskets))
            yield from self._merged(counted, min_support)

    def _merged(self, parts: list[_KeyCounts], least: int) -> Iterator[tuple[Array, Array]]:
        """Each high part comes whole."""
        runs = [run for part in parts for run in part.runs]
        ranges = _edges(np.sum([part.sizes for part in parts], axis=0), self._layout.lines)
        rows = (Selection(runs, first << 32, stop << 32) for first, stop in ranges if runs)
        return self._runner.run("adding up", (partial(_sum_range, own, least) for own in rows))

    def measure(self, questions: Questions) -> Measured:
        room = _TALLIES_PER_LINE * self._layout.lines // len(self.vertical.classes) + 1
        weigher = Measurer(Sales(Baskets.blank(0, 0)), self.vertical, self._runner.budget)
        parts = []
        for first, stop in _edges(questions.tally_rows, room):
            some = questions.some(first, stop)
            measured, tallies = self._count(some)
            weigher.run(WEIGH, some, measured, tallies)
            parts.append(measured)
        return Measured.join(parts)

    def tally(self, questions: Questions) -> Array:
        return self._count(questions)[1]

    def _count(self, questions: Questions) -> tuple[Measured, Array]:
        firsts = starts_of(questions.tally_rows)
        questions.asked["tally"] = firsts[:-1]
        total = Measured.blank(len(questions.asked), len(questions.items))
        tallies, bought = np.zeros((firsts[-1], len(self.vertical.classes)), np.int64), []
        with self._runner.scratch.area() as area:
            task = partial(_count_itemsets, self._layout, questions, tallies.shape, area)
            for own, own_tallies, purchases in self._runner.over("counting", task, self._baskets):
                _add(total, own)
                tallies += own_tallies
                bought.append(purchases)
            for keys, counts in self._merged(bought, 1):
                np.add.at(total.measures["customers"], keys >> 32, 1)
                np.maximum.at(total.measures["top_customer_baskets"], keys >> 32, counts)
        return total, tallies


def _add(total: Measured, part: Measured) -> None:
    for name in total.measures.dtype.names or ():
        combine = np.maximum if name.startswith("top_") else np.add
        total.measures[name] = combine(total.measures[name], part.measures[name])
    for own, more in zip(total[1:], part[1:], strict=True):
        own += more


def _summarise(layout: _Layout, share: Selection, budget: Budget) -> tuple[Array, Array, Array]:
    summary = layout.summary()
    for piece in pieces(share, layout.lines, budget):
        summarise(summary, piece.baskets)
    count = summary.facts[0]["item_count"]
    return summary.items["number"][:count], summary.supports[:count], summary.classes


def _count_pairs(
    layout: _Layout, is_frequent: Array, area: Area, share: Selection, budget: Budget
) -> _KeyCounts:
    counted = _KeyCounts(area, layout.item_count, layout.lines)
    for piece, vertical in layout.pieces(share, budget):
        baskets, _ = piece.baskets.with_items(is_frequent, 0, piece.baskets.size)
        scope = make_scopes([0], [baskets.size], [0], [1])
        for pairs, supports in count_pairs(baskets, vertical, scope, budget):
            counted.add(pairs, supports)
    return counted.flush()


def _count_itemsets(
    layout: _Layout, questions: Questions, shape: tuple[int, ...], area: Area, share: Selection,
    budget: Budget,
) -> tuple[Measured, Array, _KeyCounts]:  # fmt: skip
    questions = questions._replace(asked=questions.asked.copy())
    measured = Measured.blank(len(questions.asked), len(questions.items))
    tallies, purchases = (
        np.zeros(shape, np.int64),
        _KeyCounts(area, len(questions.asked), layout.lines),
    )
    for piece, vertical in layout.pieces(share, budget):
        questions.asked["first"], questions.asked["stop"] = 0, piece.baskets.size
        Measurer(piece, vertical, budget).run(COUNT, questions, measured, tallies, purchases.add)
    return measured, tallies, purchases.flush()
