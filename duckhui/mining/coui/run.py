"""COUI-Mine over many scopes at once: all the data, or each group or window of it."""

import threading
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import MAXIMAL, Constraints
from duckhui.mining.coui import search
from duckhui.mining.coui.explosion import results_at_least
from duckhui.mining.coui.maximal import keep_maximal
from duckhui.mining.coui.ranking import ItemRange, Ranker
from duckhui.mining.coui.results import ResultCollector, decode_all
from duckhui.mining.coui.state import SearchState
from duckhui.mining.coui.top_k import TRIAL_FACTORS, TopKCollector
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, ResultBlock
from duckhui.mining.pool import WorkerPool
from duckhui.runtime.budget import Budget

_BURST = 1_000_000  # entries; a few milliseconds, after which another thread is worth waking
_FORECAST_SECONDS = 0.05
_MANY_LINES = 3_000_000  # Ranking and planting these takes long enough to be felt on Ctrl-C.

Collector = ResultCollector | TopKCollector


class Scope(NamedTuple):
    """Baskets that are mined together, and what to find in them."""

    baskets: Baskets
    constraints: Constraints
    item_range: ItemRange | None = None


class Mined(NamedTuple):
    itemsets: Itemsets
    scopes: Array  # for each itemset, the position of its scope


def mine(
    scopes: Sequence[Scope],
    item_count: int,
    required: Array,
    budget: Budget,
    codes: Array | None = None,
) -> Mined:
    """The wanted itemsets of each scope that hold all the `required` items.

    With `codes`, which rise with the item number, the result has those in place of the numbers.
    """
    run = _Run(scopes, item_count, required, budget)
    if scopes and scopes[0].constraints.top_k:
        parts = _find_best(run, scopes, budget)
    else:
        collectors = [ResultCollector(scope.constraints) for scope in budget.over(scopes)]
        run.search(dict(enumerate(collectors)))
        if not scopes or scopes[0].constraints.kind != MAXIMAL:
            return Mined(decode_all(collectors, codes, run.pool), _numbered(collectors))
        parts = [
            keep_maximal(decode_all([each], None, run.pool), budget)
            for each in budget.over(collectors)
        ]
    itemsets = Itemsets.join(parts)
    budget.check_results(itemsets.size, len(itemsets.items))
    if codes is not None:
        itemsets = itemsets._replace(items=codes[itemsets.items])
    return Mined(itemsets, _numbered(parts))


def _find_best(run: "_Run", scopes: Sequence[Scope], budget: Budget) -> list[Itemsets]:
    constraints = {index: scope.constraints for index, scope in enumerate(scopes)}
    best: dict[int, Itemsets] = {}
    for trial in TRIAL_FACTORS:
        collectors = {
            index: TopKCollector(constraints, trial)
            for index, constraints in budget.over(constraints.items())
        }
        run.search(collectors)
        best |= {index: collector.settle() for index, collector in budget.over(collectors.items())}
        constraints = {
            index: each.proved for index, each in collectors.items() if each.guessed_too_high
        }
    return list(best.values())


def _numbered(parts: Sequence[ResultCollector | Itemsets]) -> Array:
    return np.repeat(np.arange(len(parts), dtype=np.uint32), [part.size for part in parts])


class _Run:
    """Walks the trees of scopes on a pool of threads, within the limits of a budget."""

    def __init__(
        self, scopes: Sequence[Scope], item_count: int, required: Array, budget: Budget
    ) -> None:
        self.pool = WorkerPool(budget)
        self._scopes, self._budget = scopes, budget
        self._new_ranker = partial(Ranker, item_count, required)
        self._rankers: list[Ranker] = []
        self._lock = threading.Lock()
        self._rows = self._items = 0  # that all collectors hold

    def search(self, collectors: Mapping[int, Collector]) -> None:
        """Search the scopes at these positions, and offer the results of each to its collector."""
        self._rows = self._items = 0
        jobs = (partial(self._start, self._scopes[at], each) for at, each in collectors.items())
        is_small = all(len(scope.baskets.items) < _MANY_LINES for scope in self._scopes)
        # No kernel looks at the clock, so under a timeout the caller only watches.
        self.pool.run(jobs, caller_works=is_small and self._budget.timeout is None)

    def _start(self, scope: Scope, collector: Collector) -> None:
        constraints, _ = collector.threshold
        with self._lock:
            ranker = self._rankers.pop() if self._rankers else self._new_ranker()
        statistics, baskets = ranker.rank(scope.baskets, constraints, scope.item_range)
        self._rankers.append(ranker)
        self.pool.check()
        state = SearchState.expand_root(statistics, baskets, constraints)
        self._walk(state, collector, 1 / len(self._scopes) / max(state.trees_left, 1))

    def _walk(self, state: SearchState, collector: Collector, share_of_tree: float) -> None:
        forecast_at = time.monotonic() + _FORECAST_SECONDS
        while True:
            self.pool.check()
            (constraints, kth_itemset), trees = collector.threshold, state.trees_left
            status = state.advance(constraints, kth_itemset, _BURST)
            self._budget.advance((trees - state.trees_left) * share_of_tree)
            if state.registers["found"] and (constraints.top_k or status != search.PAUSED):
                self._file(state.take_block(), collector, provisional=constraints.kind == MAXIMAL)
            if status == search.FINISHED:
                return
            if time.monotonic() > forecast_at:
                self._budget.check_results(results_at_least(state, constraints), 0)
                forecast_at = time.monotonic() + _FORECAST_SECONDS
            if self.pool.has_idle_thread and (partner := state.split(constraints)):
                self.pool.add(partial(self._walk, partner, collector, share_of_tree))

    def _file(self, block: ResultBlock, collector: Collector, provisional: bool) -> None:
        with self._lock:
            rows, items = collector.size, collector.item_count
            collector.offer(block)
            self._rows += collector.size - rows
            self._items += collector.item_count - items
        self._budget.check_results(self._rows, self._items, provisional)
