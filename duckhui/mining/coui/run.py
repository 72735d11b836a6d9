"""COUI-Mine over many scopes at once, on a pool of threads and within a budget."""

import threading
from functools import partial

import numpy as np

from duckhui.mining import objectives
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import MAXIMAL, UNLIMITED, Constraints
from duckhui.mining.coui import advice, overlap, search
from duckhui.mining.coui.collectors import ResultCollector, TopKCollector
from duckhui.mining.coui.explosion import Forecast
from duckhui.mining.coui.maximal import keep_maximal
from duckhui.mining.coui.problem import FIRST, GREEDY, LAST, WHOLE, ItemRange, Problem
from duckhui.mining.coui.state import SearchState
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.objectives import Shortcut
from duckhui.mining.pool import WorkerPool
from duckhui.mining.postings import NO_POSTINGS, Postings
from duckhui.runtime.budget import Budget

_BURST = 1_000_000  # entries; a few milliseconds, after which another thread is worth waking
_EASY_WORK = 30  # See `Problem`. Top-k gives up sooner, since it then starts again.
_LONG_ROW = 40
_MANY_LINES = 3_000_000  # Ranking these takes long enough to be felt on Ctrl-C.

Collector = ResultCollector | TopKCollector


def mine(
    baskets: Baskets,
    scopes: Array,
    constraints: Constraints,
    item_count: int,
    required: Array,
    budget: Budget,
    codes: Array | None = None,
    item_range: ItemRange = WHOLE,
    pairs: Postings = NO_POSTINGS,
) -> Itemsets:
    """The wanted itemsets of each scope that hold all the `required` items.

    With `codes`, which rise with the item number, the result has those in place of the numbers.
    """
    longest = int(np.diff(baskets.starts).max(initial=0))
    if constraints.max_length >= longest:
        constraints = constraints._replace(max_length=UNLIMITED)
    if constraints.top_k > budget.max_results:  # It would only put that limit's error off.
        constraints = constraints._replace(top_k=0)
    problem = Problem(
        baskets,
        scopes.copy(),
        constraints,
        np.unique(required).astype(np.int64),
        item_range,
        Shortcut.DOMINANCE in objectives.shortcuts(constraints),
        any(each.needs_postings for each in objectives.in_use(constraints)),
        pairs,
        _EASY_WORK if constraints.top_k else 8 * _EASY_WORK,
        _LONG_ROW,
    )
    run = _Run(problem, (item_count, longest), budget)
    if top_k := constraints.top_k:
        by_sums = Shortcut.BY_PARTITION in objectives.shortcuts(constraints._replace(top_k=0))
        if by_sums and len(scopes) > 1 and (runs := overlap.find_runs(baskets, scopes, top_k)):
            itemsets = overlap.best_of_windows(baskets, scopes, runs, top_k, run.part)
        else:
            itemsets = run.find_best()
    else:
        run.search(FIRST, np.arange(len(scopes)), collector := ResultCollector())
        if constraints.kind != MAXIMAL:
            return collector.decode(codes, run.pool)
        itemsets = keep_maximal(collector.decode(None, run.pool), budget)
    budget.check_results(itemsets.size, len(itemsets.items))
    return itemsets if codes is None else itemsets._replace(items=codes[itemsets.items])


class _Run:
    def __init__(self, problem: Problem, sizes: tuple[int, int], budget: Budget) -> None:
        self.pool = WorkerPool(budget)
        self._problem, self._sizes, self._budget = problem, sizes, budget
        self._lock = threading.Lock()

    def part(self, baskets: Baskets, scopes: Array, top_k: int) -> Itemsets:
        """The best of other baskets and scopes, under the same constraints."""
        constraints = self._problem.constraints._replace(top_k=top_k)
        problem = self._problem._replace(
            baskets=baskets, scopes=scopes.copy(), constraints=constraints
        )
        with self._budget.provisionally(), self._budget.share(1 / 3):
            return _Run(problem, self._sizes, self._budget).find_best()

    def find_best(self) -> Itemsets:
        """Most scopes are easy, and taking the best branch first settles them.

        A hard one needs its witnesses, which prune only if the branches are taken in order. That
        finds the best itemsets late, so a greedy round first gets the threshold near its end.
        """
        scopes = self._problem.scopes
        easy = self._best_of(FIRST, np.arange(len(scopes)))
        hard = np.flatnonzero(scopes["is_hard"])
        if len(hard) == 0:
            return easy
        self._best_of(GREEDY, hard)
        easy = easy.take(np.flatnonzero(~scopes["is_hard"][easy.scopes]))
        return Itemsets.join([easy, self._best_of(LAST, hard)])

    def _best_of(self, round_: int, todo: Array) -> Itemsets:
        constraints = self._problem.constraints
        collector = TopKCollector(self._problem.scopes, constraints.top_k, constraints.measure)
        self.search(round_, todo, collector)
        return collector.best()

    def search(self, round_: int, todo: Array, collector: Collector) -> None:
        """Search the scopes at these places, and offer their results to the collector."""
        problem, budget = self._problem._replace(round=round_), self._budget
        shares = np.array_split(todo, min(budget.threads, len(todo))) if len(todo) else []
        states = (SearchState(problem, share, *self._sizes) for share in shares)
        # No kernel looks at the clock, so under a timeout the caller only watches.
        caller_works = len(problem.baskets.items) < _MANY_LINES and budget.timeout is None
        jobs = (partial(self._work, state, collector, len(todo)) for state in states)
        self.pool.run(jobs, caller_works=caller_works)
        budget.explain = None

    def _work(self, state: SearchState, collector: Collector, scope_count: int) -> None:
        constraints, budget = self._problem.constraints, self._budget
        forecast = Forecast(state)
        while True:
            budget.explain = partial(advice.explain, state.problem, state.last_scope)
            self.pool.check()
            left = state.scopes_left
            status = state.advance(_BURST)
            budget.advance((left - state.scopes_left) / scope_count)
            if state.registers["found"] and (constraints.top_k or status != search.PAUSED):
                with self._lock:
                    collector.offer(state)
                budget.check_results(
                    collector.size, collector.item_count, constraints.kind == MAXIMAL
                )
            if status == search.FINISHED:
                return
            forecast.check(budget)
            if self.pool.has_idle_thread and (partner := state.split()):
                self.pool.add(partial(self._work, partner, collector, scope_count))
