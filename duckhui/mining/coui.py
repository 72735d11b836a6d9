"""COUI-Mine over many scopes at once: all the data, or each group or window of it."""

import threading
import time
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckhui.mining import search
from duckhui.mining.baskets import Baskets
from duckhui.mining.explosion import results_at_least
from duckhui.mining.goal import MAXIMAL, Goal
from duckhui.mining.itemsets import Chapter, Itemsets, spell_into, starts_of
from duckhui.mining.jit import Array
from duckhui.mining.maximal import keep_maximal
from duckhui.mining.ranking import Excerpt, Ranker
from duckhui.mining.team import Team
from duckhui.mining.top_k import LEAPS, Podium
from duckhui.mining.walker import NO_RIVAL, Walker
from duckhui.watch import Watch

_BURST = 1_000_000  # entries; a few milliseconds, after which another thread is worth waking
_FORECAST_SECONDS = 0.05


class Scope(NamedTuple):
    """Baskets that are mined together, and what to find in them."""

    baskets: Baskets
    goal: Goal
    excerpt: Excerpt | None = None


class Mined(NamedTuple):
    itemsets: Itemsets
    scopes: Array  # for each itemset, the position of its scope


def mine(
    scopes: Sequence[Scope],
    item_count: int,
    required: Array,
    watch: Watch,
    codes: Array | None = None,
) -> Mined:
    """The wanted itemsets of each scope that hold all the `required` items.

    With `codes`, which rise with the item number, the result has those in place of the numbers.
    """
    return _Run(scopes, item_count, required, watch).finish(codes)


class _Run:
    def __init__(
        self, scopes: Sequence[Scope], item_count: int, required: Array, watch: Watch
    ) -> None:
        self._scopes, self._watch = scopes, watch
        self._new_ranker = partial(Ranker, item_count, required)
        self._rankers: list[Ranker] = []
        self._team = Team(watch)
        self._lock = threading.Lock()
        self._podiums: dict[int, Podium] = {}
        self._chapters: list[list[Chapter]] = [[] for _ in scopes]
        self._logged = self._logged_items = 0

    def finish(self, codes: Array | None) -> Mined:
        if self._scopes and self._scopes[0].goal.top_k:
            parts = self._find_best()
        else:
            self._team.run(partial(self._start, index) for index in range(len(self._scopes)))
            if not self._scopes or self._scopes[0].goal.kind != MAXIMAL:
                return self._spell_out(codes)
            mined = self._spell_out(None)
            edges = np.searchsorted(mined.scopes, np.arange(len(self._scopes) + 1))
            parts = [
                keep_maximal(mined.itemsets.take(np.arange(first, stop)), self._watch)
                for first, stop in pairwise(edges)
            ]
        itemsets = Itemsets.join(parts)
        self._watch.check_results(itemsets.size, len(itemsets.items))
        if codes is not None:
            itemsets = itemsets._replace(items=codes[itemsets.items])
        return Mined(itemsets, _numbered([part.size for part in parts]))

    def _find_best(self) -> list[Itemsets]:
        goals = {index: scope.goal for index, scope in enumerate(self._scopes)}
        for leap in LEAPS:
            self._podiums |= {index: Podium(goal, leap) for index, goal in goals.items()}
            self._logged = self._logged_items = 0
            self._team.run(partial(self._start, index) for index in goals)
            for index in goals:
                self._podiums[index].settle()
            goals = {i: each.proved for i, each in self._podiums.items() if each.guessed_too_high}
        return [self._podiums[index].best for index in range(len(self._scopes))]

    def _start(self, index: int) -> None:
        baskets, goal, excerpt = self._scopes[index]
        if goal.top_k:
            goal = self._podiums[index].proved
        with self._lock:
            ranker = self._rankers.pop() if self._rankers else self._new_ranker()
        walker = Walker.plant(*ranker.rank(baskets, goal, excerpt), goal)
        self._rankers.append(ranker)
        self._walk(index, walker, 1 / len(self._scopes) / max(walker.trees_left, 1))

    def _walk(self, index: int, walker: Walker, share_of_tree: float) -> None:
        goal, rival = self._scopes[index].goal, NO_RIVAL
        podium = self._podiums.get(index)
        forecast_at = time.monotonic() + _FORECAST_SECONDS
        while True:
            self._team.check()
            if podium:
                goal, rival = podium.bar
            trees = walker.trees_left
            status = walker.advance(goal, rival, _BURST)
            self._watch.advance((trees - walker.trees_left) * share_of_tree)
            if walker.state["found"] and (podium or status != search.PAUSED):
                self._file(index, walker.take_chapter())
            if status == search.FINISHED:
                return
            if time.monotonic() > forecast_at:
                self._watch.check_results(results_at_least(walker, goal), 0)
                forecast_at = time.monotonic() + _FORECAST_SECONDS
            if self._team.has_idle_thread:
                partner = walker.split(goal)
                if partner:
                    self._team.add(partial(self._walk, index, partner, share_of_tree))

    def _file(self, index: int, chapter: Chapter) -> None:
        podium = self._podiums.get(index)
        with self._lock:
            if podium:
                self._logged -= len(podium.utilities)
                self._logged_items -= len(podium.best.items)
                podium.offer(chapter)
                self._logged += len(podium.utilities)
                self._logged_items += len(podium.best.items)
            else:
                self._chapters[index].append(chapter)
                self._logged += chapter.size
                self._logged_items += chapter.item_count
        provisional = self._scopes[index].goal.kind == MAXIMAL
        self._watch.check_results(self._logged, self._logged_items, provisional)

    def _spell_out(self, codes: Array | None) -> Mined:
        chapters = [chapter for own in self._chapters for chapter in own]
        rows = starts_of(np.array([chapter.size for chapter in chapters], np.int64))
        places = starts_of(np.array([chapter.item_count for chapter in chapters], np.int64))
        itemsets = Itemsets.blank(rows[-1], places[-1], np.uint32 if codes is None else codes.dtype)
        self._team.run(
            partial(spell_into, itemsets, chapter, codes, row, at)
            for chapter, row, at in zip(chapters, rows.tolist(), places.tolist(), strict=False)
        )
        sizes = [sum(chapter.size for chapter in own) for own in self._chapters]
        return Mined(itemsets, _numbered(sizes))


def _numbered(sizes: list[int]) -> Array:
    return np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
