"""What sets a segment apart: its bundles that are more frequent there than in all other baskets.

`contrast_utility` never passes utility, so the choice of bundles is exact with it too.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from duckhui.mining.baskets import Sales
from duckhui.mining.chance import rates
from duckhui.mining.chance.bundles import Bundles, Choice, critical_values
from duckhui.mining.chance.measuring import Measurer, Questions
from duckhui.mining.chance.scope import Scope, ScopeInMemory, in_each_scope
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.constraints import UNLIMITED
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array, record
from duckhui.mining.itemsets import Itemsets
from duckhui.request import Request
from duckhui.runtime.budget import Budget

COMPARED = record(rest_support=np.int64, contrast_p_value=np.float64)
_COMPARED_AT_ONCE = 100_000  # itemsets, each with a count for every class


class Contrasts(NamedTuple):
    bundles: Bundles
    compared: Array  # COMPARED, beside them

    @classmethod
    def join(cls, parts: list["Contrasts"]) -> "Contrasts":
        compared = np.concatenate([np.empty(0, COMPARED), *(part.compared for part in parts)])
        return cls(Bundles.join([part.bundles for part in parts]), compared)

    def in_scopes(self, places: Array) -> "Contrasts":
        itemsets = self.bundles.itemsets.in_scopes(places)
        return self._replace(bundles=self.bundles._replace(itemsets=itemsets))


class Population(NamedTuple):
    """All the segments of one group. It is only read, so threads share it."""

    vertical: Vertical  # These two as a `Scope` has them.
    tally: Callable[[Questions], Array]
    critical: dict[int, Array]  # by a segment's `min_support`, and then by length

    @classmethod
    def of(
        cls, vertical: Vertical, tally: Callable[[Questions], Array], segments: Array,
        request: Request, required: Array,
    ) -> "Population":  # fmt: skip
        """What could have been found is counted in all baskets, so no shuffle of segments changes it."""
        tested = segments["min_support"][segments["basket_count"] >= segments["min_support"]]
        critical = {
            least: critical_values(request, vertical, least, request.lengths[0], len(required))
            / len(tested)
            for least in set(tested.tolist())
        }
        return cls(vertical, tally, critical)


def populations_of(segments: Array, firsts: Array) -> Array:
    """A scope for each group of two segments or more. Both the segments and `firsts` rise."""
    edges = np.append(np.searchsorted(segments["first"], firsts), len(segments))
    stops, has_rest = segments["stop"][edges[1:] - 1], np.diff(edges) > 1
    return make_scopes(firsts[has_rest], stops[has_rest], 0, UNLIMITED)


def places_in(population: Array, segments: Array) -> Array:
    """Of the segments of one SCOPE row."""
    return np.arange(*np.searchsorted(segments["first"], population[["first", "stop"]].item()))


def choose_contrasts(
    request: Request, item_count: int, required: Array, sales: Sales, segments: Array,
    populations: Array, budget: Budget,
) -> Contrasts:  # fmt: skip
    vertical = Vertical.empty(sales.baskets, populations["first"], populations["stop"], item_count)
    measurer, parts = Measurer(sales, vertical, budget), []
    for row in populations[:, None]:
        whole, places = ScopeInMemory(measurer, row, budget), places_in(row, segments)
        list(whole.count_pairs())  # None has its `min_support`, so this only lays it out.
        population = Population.of(whole.vertical, whole.tally, segments[places], request, required)
        choose = partial(contrast_in, population, request, required)
        with budget.share(len(places) / len(segments)):
            chosen = in_each_scope(choose, item_count, sales, segments[places], budget)
        parts += [part.in_scopes(places[[place]]) for place, part in chosen.items()]
    return Contrasts.join(parts)


def contrast_in(
    population: Population, request: Request, required: Array, segment: Scope, budget: Budget
) -> Contrasts:
    choice = _Contrast(segment, population, request, required, budget)
    bundles = choice.make()
    bundles.itemsets.scopes[:] = 0
    return Contrasts(bundles, choice.compared(bundles.itemsets))


class _Contrast(Choice):
    def __init__(
        self, scope: Scope, population: Population, request: Request, required: Array,
        budget: Budget,
    ) -> None:  # fmt: skip
        self._population, self._size = population, int(scope.row[0]["basket_count"])
        self._rest = int(population.vertical.classes["baskets"].sum()) - self._size
        self._contrast_critical = population.critical[int(scope.row[0]["min_support"])]
        super().__init__(scope, request, required, budget)

    def _least_support(self) -> int:
        critical = float(self._contrast_critical.max())
        return rates.least_support(self._size, self._size + self._rest, critical)

    def _scores(self, pool: Itemsets) -> Array:
        scores = super()._scores(pool)
        rows = np.flatnonzero(scores > -math.inf)
        bundles = pool.take(rows)
        compared = self.compared(bundles)
        whole = bundles.supports * float(self._rest)  # One division, so that equal fractions tie.
        beyond = bundles.utilities * (whole - compared["rest_support"] * float(self._size)) / whole
        differs = compared["contrast_p_value"] <= self._contrast_critical[bundles.lengths]
        scores[rows] = np.where(differs, np.minimum(beyond, bundles.utilities), -math.inf)
        return scores

    def compared(self, itemsets: Itemsets) -> Array:
        everyone = self._population.vertical.classes["baskets"]
        own = self._scope.vertical.classes["baskets"][: len(everyone)]
        own = np.pad(own, (0, len(everyone) - len(own)))
        questions = Questions.about(itemsets.starts, itemsets.items)
        compared = np.empty(itemsets.size, COMPARED)
        for first in range(0, itemsets.size, _COMPARED_AT_ONCE):
            some = slice(first, first + _COMPARED_AT_ONCE)
            totals = self._population.tally(questions.some(some.start, some.stop))
            supports, by_class = itemsets.supports[some], (totals, own, everyone)
            outright = [each.sum(axis=-1, keepdims=True) for each in by_class]
            compared["rest_support"][some] = totals.sum(axis=1) - supports
            compared["contrast_p_value"][some] = np.maximum(
                rates.p_values(supports, *outright), rates.p_values(supports, *by_class)
            )
        return compared
