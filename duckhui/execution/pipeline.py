"""COUI-Mine on more baskets than fit in memory: partition, mine each partition, merge.

The spill, the index and the cluster all come here, each with its `Runner`.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from duckhui.errors import LimitError
from duckhui.execution import partition, tasks
from duckhui.execution.counting import PieceCounter
from duckhui.execution.lines import Spilled
from duckhui.execution.merge import Merger, settle
from duckhui.execution.partition import Partitioner, Range
from duckhui.execution.scopes import large_scopes, scopes_that_fit
from duckhui.execution.scratch import Area, Selection
from duckhui.execution.tasks import Search
from duckhui.execution.trees import LINES, SUPPORT, TWU, UNITS, Ranking
from duckhui.mining import objectives
from duckhui.mining.baskets import Baskets, Sales
from duckhui.mining.chance.scope import paired_items
from duckhui.mining.constraints import ALL, CLOSED, MAXIMAL, UNLIMITED
from duckhui.mining.coui.problem import ItemRange
from duckhui.mining.coui.scores import thresholds_of
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets
from duckhui.runtime.budget import Budget

# Top-k tries these parts of a sample's k-th score first. No result depends on them.
_TRIALS = (0.8, 0.3, 0.1, 0.02)
_WAVE = 2  # lines shuffled at once, for each line of the baskets
_NONE = np.empty(0, np.int64)


def mine_spilled(spilled: Spilled, scopes: Array, search: Search) -> Itemsets:
    if (scopes["basket_count"] >= 2**32).any():
        raise LimitError("Up to 4 billion baskets can be mined together: take a part of the data.")
    parts, rows, items = [], 0, 0
    for found in _of_each_scope(spilled, scopes, search):
        parts.append(found)
        rows, items = rows + found.size, items + len(found.items)
        spilled.runner.budget.check_results(rows, items)
    return Itemsets.join(parts)


def _of_each_scope(spilled: Spilled, scopes: Array, search: Search) -> Iterator[Itemsets]:
    for places, found in scopes_that_fit(spilled, scopes, lambda _: partial(_at_once, search)):
        yield found.in_scopes(places)
    for places, baskets in large_scopes(spilled, scopes):
        for place in places[:, None]:
            yield Pipeline(spilled, baskets, scopes[place], search).mine().in_scopes(place)


def _at_once(search: Search, sales: Sales, scopes: Array, budget: Budget) -> Itemsets:
    return search.run(sales.baskets, scopes, budget)


class Pipeline:
    """For one scope."""

    def __init__(self, spilled: Spilled, baskets: Selection, scope: Array, search: Search) -> None:
        self._runner, self._budget = spilled.runner, spilled.runner.budget
        self._spilled, self._baskets, self._scope = spilled, baskets, scope
        if search.constraints.top_k > self._budget.max_results:  # It would only put the error off.
            search = search._replace(constraints=search.constraints._replace(top_k=0))
        self._search = search._replace(required=np.unique(search.required).astype(np.int64))
        self._min_score, *thresholds = thresholds_of(scope, search.constraints)
        self._pairs = search.pairs if search.constraints.has_pair_rule else None
        is_kept = paired_items(self._pairs) if self._pairs else np.ones(search.item_count, bool)
        # A witness joins no itemset, so a length says nothing about it.
        self._longest = (
            search.constraints.max_length if search.constraints.kind == ALL else UNLIMITED
        )
        self._sums = partition.weigh(self._runner, baskets, is_kept, _NONE, self._longest)
        self._is_promising = is_kept & _reaches(self._sums, *thresholds)

    def mine(self) -> Itemsets:
        search = self._search
        if not self._is_promising[search.required].all():
            return Itemsets.blank(0, 0)
        lines = self._sums[self._is_promising, LINES].sum()
        looks_outside = any(each.needs_postings for each in objectives.in_use(search.constraints))
        if lines > self._runner.capacity:
            return self._settled_afterwards() if looks_outside else self._by_trials(search)
        with self._runner.scratch.area() as area:
            has_threshold = self._scope["min_utility"][0] > 1 and not looks_outside
            is_narrowed = has_threshold and lines > self._runner.range_lines and not self._pairs
            baskets = self.narrowed(area) if is_narrowed else self._baskets
            given = search, self._scope, baskets, self._is_promising
            (found,) = self._runner.run("mining", [partial(tasks.mine_promising, *given)])
        return found

    def narrowed(self, area: Area) -> Selection:
        """The baskets with only the pairs of items that can reach the threshold."""
        is_passed = np.zeros_like(self._is_promising)
        ranking = self._rank(self._sums, self._is_promising, is_passed, _NONE)
        if len(ranking.numbers) == 0:
            return Selection([], 0, 1)
        thresholds = thresholds_of(self._scope, self._search.constraints)[1:]
        partitioner = Partitioner(self._runner, self._baskets, ranking, *thresholds, None)
        return partitioner.shuffle([Range(0, len(ranking.numbers), 0)], area)[0]

    def _settled_afterwards(self) -> Itemsets:
        """Bond and confidence count baskets outside any range, so a pass afterwards tests them.

        The search prunes by all-confidence, which is never less than bond.
        """
        constraints = self._search.constraints
        looser = constraints._replace(
            min_bond=0.0,
            min_rule_confidence=0.0,
            min_rule_lift=0.0,
            min_all_confidence=max(constraints.min_all_confidence, constraints.min_bond),
            kind=ALL if constraints.kind == MAXIMAL else constraints.kind,
        )
        counter = PieceCounter(self._spilled, self._baskets, self._search.item_count)
        while True:
            with self._budget.provisionally():
                found = self._by_trials(self._search._replace(constraints=looser))
            passed = settle(found, self._search, int(self._scope["basket_count"][0]), counter)
            if passed.size >= constraints.top_k or found.size < looser.top_k:
                break
            looser = looser._replace(top_k=8 * looser.top_k)
        merger = Merger(constraints, self._min_score, self._budget)
        merger.add(passed)
        return merger.result()

    def _by_trials(self, search: Search) -> Itemsets:
        """Without a threshold nothing could be left out of a tree. So top-k guesses one, which
        stands if k itemsets reach it."""
        trials, top_k = [], search.constraints.top_k
        if top_k:
            given = search, self._scope, self._baskets, self._is_promising
            sizes = self._runner.piece_lines, int(self._sums[0, SUPPORT])
            (kth,) = self._runner.run("sampling", [partial(tasks.estimate_kth, *given, *sizes)])
            trials = [int(kth * part) for part in _TRIALS if kth * part > max(self._min_score, 1)]
        for threshold in (*trials, self._min_score):
            merger = Merger(search.constraints, threshold, self._budget)
            nothing = np.zeros(search.item_count, np.bool_)
            self._mine_tree(search, self._baskets, self._is_promising, nothing, merger)
            if (found := merger.result()).size >= top_k:
                break
        return found

    def _mine_tree(
        self, search: Search, baskets: Selection, is_kept: Array, is_passed: Array, merger: Merger
    ) -> None:
        """The itemsets with all required items and none that `is_passed`, by ranges of the others."""
        runner, required, sums = self._runner, search.required, self._sums
        if len(required):
            sums = partition.weigh(runner, baskets, is_kept, required, self._longest)
        is_kept = is_kept & _reaches(sums, *self._thresholds_for(merger))
        if not is_kept[required].all() or not is_kept.any():
            return
        ranking = self._rank(sums, is_kept, is_passed, required)
        if len(required):
            merger.add(self._required_alone(search, sums, ranking, merger))
        thresholds = self._thresholds_for(merger)
        partitioner = Partitioner(runner, baskets, ranking, *thresholds, self._pairs)
        capacity = runner.range_lines
        for wave in _waves(partitioner.cut(capacity), _WAVE * int(self._sums[:, LINES].sum())):
            with runner.scratch.area() as area:
                shuffled = partitioner.shuffle(wave, area)
                searches = (
                    partial(
                        tasks.mine_range, search, self._scope_for(merger), shuffled[first],
                        self._item_range(ranking, first, stop), capacity,
                    )
                    for first, stop, _ in wave
                )  # fmt: skip
                too_large = []
                for found in runner.run("mining", searches, runner.searches):
                    if isinstance(found, int):
                        too_large.append(found)
                    else:
                        merger.add(found)
                for pivot in too_large:  # Its tree is split by the next item, in the same way.
                    longer = search._replace(required=np.append(required, ranking.numbers[pivot]))
                    self._mine_tree(longer, shuffled[pivot], is_kept, ranking.ranks < pivot, merger)

    def _required_alone(
        self, search: Search, sums: Array, ranking: Ranking, merger: Merger
    ) -> Itemsets:
        """That itemset's baskets are all those that were weighed, so their sums stand for them."""
        numbers = ranking.numbers[0 if ranking.is_whole else ranking.first_required :]
        shared = numbers[sums[numbers, SUPPORT] == sums[0, SUPPORT]]
        weight = sums[:1, SUPPORT].astype(np.uint32)
        merged = Baskets(np.array([0, len(shared)]), shared, sums[shared, UNITS], weight)
        item_range = self._item_range(ranking, ranking.first_required, len(ranking.numbers))
        task = partial(search.of_all, merged, self._scope_for(merger), item_range=item_range)
        (found,) = self._runner.run("mining", [task])
        return found

    def _scope_for(self, merger: Merger) -> Array:
        scope = self._scope.copy()
        scope["min_score"] = merger.min_score
        return scope

    def _thresholds_for(self, merger: Merger) -> tuple[int, int]:
        """The least utility and support."""
        return thresholds_of(self._scope_for(merger), self._search.constraints)[1:]

    def _item_range(self, ranking: Ranking, first: int, stop: int) -> ItemRange:
        return ItemRange(ranking.ranks, self._sums[:, SUPPORT].copy(), first, stop)

    def _rank(self, sums: Array, is_kept: Array, is_passed: Array, required: Array) -> Ranking:
        whole = self._search.constraints.kind == CLOSED
        kinds = np.where(is_passed, 0, 1)
        kinds[required] = 2
        numbers = np.flatnonzero(is_kept & (whole | (kinds > 0)))
        numbers = numbers[np.lexsort((sums[numbers, TWU], kinds[numbers]))]
        ranks = np.full(len(is_kept), -1, np.int32)
        ranks[numbers] = np.arange(len(numbers))
        first_pivot, first_required = np.searchsorted(kinds[numbers], [1, 2]).tolist()
        return Ranking(
            ranks, numbers.astype(np.uint32), first_pivot, first_required, whole, self._longest
        )


def _reaches(sums: Array, min_utility: int, min_support: int) -> Array:
    reaches: Array = (sums[:, TWU] >= min_utility) & (sums[:, SUPPORT] >= min_support)
    reaches[0] = False
    return reaches


def _waves(ranges: list[Range], lines: int) -> Iterator[list[Range]]:
    """A pass for each range would take quadratic time, and one for all could fill the disk."""
    while ranges:
        count = int(np.searchsorted(np.cumsum([each.lines for each in ranges]), lines)) + 1
        yield ranges[:count]
        ranges = ranges[count:]
