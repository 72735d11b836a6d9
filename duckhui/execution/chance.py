"""Measuring itemsets and choosing bundles, in baskets that are in memory or spilled."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from duckhui.execution.counting import PieceCounter
from duckhui.execution.lines import Spilled
from duckhui.execution.partition import weigh
from duckhui.execution.pipeline import Pipeline
from duckhui.execution.scopes import large_scopes, scopes_that_fit
from duckhui.execution.scratch import Selection
from duckhui.execution.tasks import Search
from duckhui.execution.trees import UNITS
from duckhui.mining.baskets import Sales
from duckhui.mining.chance.bundles import Bundles, Choice, choose_bundles
from duckhui.mining.chance.measuring import Measured, Measurer, Questions
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.constraints import UNLIMITED, Constraints, constraints_of
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, places_of, starts_of
from duckhui.mining.pool import together
from duckhui.mining.postings import Postings
from duckhui.request import Request
from duckhui.runtime.budget import Budget

_LEAST_SHARE = 2000  # itemsets that are worth a thread, which must lay the baskets out too
# These choose between exact ways. No result depends on them.
FLOORS = (7e-5, 1e-5)  # the first and the lowest, of all that the items earn
_MOST_WITHOUT_FLOOR = 5_000_000  # lines


class ScopeInPieces(PieceCounter):
    """The `Scope` of mining/chance/scope.py."""

    def __init__(self, spilled: Spilled, baskets: Selection, row: Array, item_count: int) -> None:
        super().__init__(spilled, baskets, item_count)
        self.row, self._spilled, self._searched = row, spilled, baskets

    def count_pairs(self) -> Iterator[tuple[Array, Array]]:
        return self.pairs_with(int(self.row["min_support"][0]), self._searched)

    def search(self, constraints: Constraints, required: Array, pairs: Postings) -> Itemsets:
        search = Search(constraints, len(self.vertical.local), required, pairs)
        with self._runner.budget.provisionally():
            return Pipeline(self._spilled, self._searched, self.row, search).mine()

    def choose(self, request: Request, required: Array) -> Bundles:
        """Large data has a great many pairs that beat chance and earn next to nothing. So try
        first without those under a floor: it stands if enough bundles have that much excess."""
        budget, row, item_count = self._runner.budget, self.row, len(self.vertical.local)
        search = Search(constraints_of(request)._replace(has_pair_rule=False), item_count, required)
        sums = weigh(
            self._runner, self._baskets, np.ones(item_count, bool), required[:0], UNLIMITED
        )
        floor, lowest = (int(sums[:, UNITS].clip(min=0).sum() * share) for share in FLOORS)
        while request.measure == "total" and floor > max(row["min_utility"][0], lowest, 1):
            self.row = row.copy()
            self.row["min_utility"] = floor
            with self._runner.scratch.area() as area:
                self._searched = Pipeline(self._spilled, self._baskets, self.row, search).narrowed(
                    area
                )
                found, (measures, *_) = chosen = Choice(self, request, required, budget).make()
            excess = found.utilities * (1 - measures["expected"] / found.supports)
            if found.size < search.constraints.top_k:
                floor //= 3
            elif excess.min() < floor:
                floor = int(0.9 * excess.min())
            else:
                return chosen
        self.row, self._searched = row, self._baskets
        return Choice(self, request, required, budget).make()


def bundles_of(
    sales: Sales | Spilled, scopes: Array, request: Request, item_count: int, required: Array,
    budget: Budget,
) -> Bundles:  # fmt: skip
    at_once = partial(choose_bundles, request, item_count, required)
    if isinstance(sales, Sales):
        return at_once(sales, scopes, budget)
    most = min(sales.runner.range_lines, _MOST_WITHOUT_FLOOR)
    sales = sales._replace(runner=sales.runner._replace(range_lines=most))
    parts = list(scopes_that_fit(sales, scopes, lambda _: at_once))
    for places, baskets in large_scopes(sales, scopes):
        for place in places[:, None]:
            scope = ScopeInPieces(sales, baskets, scopes[place], item_count)
            parts.append((place, scope.choose(request, required)))
    return Bundles.join([own._replace(itemsets=own.itemsets.in_scopes(at)) for at, own in parts])


def measure(
    sales: Sales | Spilled, scopes: Array, questions: Questions, item_count: int, budget: Budget
) -> Measured:
    """There is a scope for each question."""
    if isinstance(sales, Sales):
        return _at_once(questions, item_count, sales, scopes, budget)
    parts = list(
        scopes_that_fit(
            sales, scopes, lambda at: partial(_at_once, _take(questions, at), item_count)
        )
    )
    for places, baskets in large_scopes(sales, scopes):
        counter = PieceCounter(sales, baskets, item_count)
        parts.append((places, counter.measure(_take(questions, places))))
    measured = Measured.blank(len(scopes), len(questions.items))
    for places, (measures, *of_members) in parts:
        measured.measures[places] = measures
        for whole, own in zip(measured[1:], of_members, strict=True):
            whole[_members(questions, places)] = own
    return measured


def _members(questions: Questions, rows: Array) -> Array:
    return places_of(questions.starts[rows], np.diff(questions.starts)[rows])


def _take(questions: Questions, rows: Array) -> Questions:
    starts = starts_of(np.diff(questions.starts)[rows])
    return Questions(starts, questions.items[_members(questions, rows)], questions.asked[rows])


def _at_once(
    questions: Questions, item_count: int, sales: Sales, scopes: Array, budget: Budget
) -> Measured:
    questions.asked["first"], questions.asked["stop"] = scopes["first"], scopes["stop"]

    def work(first: int, stop: int) -> Measured:
        vertical = Vertical.empty(sales.baskets, scopes["first"], scopes["stop"], item_count)
        return Measurer(sales, vertical, budget).measure(questions.some(first, stop))

    shares = min(budget.threads, len(scopes) // _LEAST_SHARE + 1)
    edges = np.linspace(0, len(scopes), shares + 1, dtype=int)
    return Measured.join(together(budget, *(partial(work, *share) for share in pairwise(edges))))
