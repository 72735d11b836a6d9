"""Choosing what sets segments apart, in baskets that are in memory or spilled.

A segment's choice asks for counts in all baskets, which take a pass over the spill. A pass for each
of hundreds of stores would be too slow. So a choice that lacks a count gives up, one pass counts
for all such choices, and they start again.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from duckhui.execution.chance import ScopeInPieces
from duckhui.execution.counting import PieceCounter
from duckhui.execution.lines import Spilled
from duckhui.execution.scopes import large_scopes, scopes_that_fit
from duckhui.mining.baskets import Sales
from duckhui.mining.chance.contrast import (
    Contrasts,
    Population,
    choose_contrasts,
    contrast_in,
    places_in,
)
from duckhui.mining.chance.measuring import Questions
from duckhui.mining.chance.scope import Scope, in_each_scope
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import starts_of
from duckhui.request import Request
from duckhui.runtime.budget import Budget

_Itemset = tuple[int, ...]
_COUNTED_AT_ONCE = 200_000  # itemsets


class _Asked(NamedTuple):
    request: Request
    item_count: int
    required: Array


def contrasts_of(
    sales: Sales | Spilled, segments: Array, populations: Array, request: Request, item_count: int,
    required: Array, budget: Budget,
) -> Contrasts:  # fmt: skip
    asked = _Asked(request, item_count, required)
    if isinstance(sales, Sales):
        return choose_contrasts(*asked, sales, segments, populations, budget)
    small = scopes_that_fit(
        sales, populations, lambda at: partial(_at_once, asked, segments, populations[at])
    )
    parts = [part for _, part in small]
    for at, baskets in large_scopes(sales, populations):
        places = places_in(populations[at], segments)
        counter = PieceCounter(sales, baskets, item_count)
        own = _in_pieces(asked, sales, counter, segments[places], budget)
        parts += [part.in_scopes(places[[place]]) for place, part in own]
    return Contrasts.join(parts)


def _at_once(
    asked: _Asked, segments: Array, populations: Array, sales: Sales, moved: Array, budget: Budget
) -> Contrasts:
    """`moved` has the populations as `sales` numbers their baskets."""
    by_group = [places_in(row, segments) for row in populations[:, None]]
    places = np.concatenate(by_group)
    shifts = np.repeat(moved["first"] - populations["first"], [len(own) for own in by_group])
    own = segments[places]
    own["first"] += shifts
    own["stop"] += shifts
    return choose_contrasts(*asked, sales, own, moved, budget).in_scopes(places)


class _UncountedError(Exception):
    def __init__(self, itemsets: list[_Itemset]) -> None:
        self.itemsets = itemsets


def _look_up(counted: dict[_Itemset, Array], questions: Questions) -> Array:
    items = questions.items.tolist()
    itemsets = [tuple(items[first:stop]) for first, stop in pairwise(questions.starts.tolist())]
    if lacking := [itemset for itemset in itemsets if itemset not in counted]:
        raise _UncountedError(lacking)
    return np.array([counted[itemset] for itemset in itemsets])


def _in_pieces(
    asked: _Asked, spilled: Spilled, counter: PieceCounter, segments: Array, budget: Budget
) -> Iterator[tuple[int, Contrasts]]:
    """For the segments of one population, each with its place."""
    request, item_count, required = asked
    population = Population.of(counter.vertical, counter.tally, segments, request, required)
    todo = np.flatnonzero(segments["basket_count"] >= segments["min_support"])
    for at, baskets in large_scopes(spilled, segments[todo]):  # These are few, and slow to repeat.
        scope = ScopeInPieces(spilled, baskets, segments[todo[at]], item_count)
        yield todo[at[0]], contrast_in(population, request, required, scope, budget)
    counted: dict[_Itemset, Array] = {}
    attempt = partial(_attempt, asked, population._replace(tally=partial(_look_up, counted)))
    while len(todo):
        again, lacking = [], set()
        for at, outcomes in scopes_that_fit(spilled, segments[todo], lambda _: attempt):
            for place, outcome in outcomes.items():
                if isinstance(outcome, Contrasts):
                    yield todo[at[place]], outcome
                else:
                    again.append(at[place])
                    lacking.update(outcome)
        todo, itemsets = todo[again], list(lacking)
        for first in range(0, len(itemsets), _COUNTED_AT_ONCE):
            some = itemsets[first : first + _COUNTED_AT_ONCE]
            starts = starts_of(np.array([len(itemset) for itemset in some]))
            tallies = counter.tally(Questions.about(starts, np.concatenate(some)))
            counted.update(zip(some, tallies, strict=True))


def _attempt(
    asked: _Asked, population: Population, sales: Sales, segments: Array, budget: Budget
) -> dict[int, Contrasts | list[_Itemset]]:
    def choose(segment: Scope, own: Budget) -> Contrasts | list[_Itemset]:
        try:
            return contrast_in(population, asked.request, asked.required, segment, own)
        except _UncountedError as error:
            return error.itemsets

    return in_each_scope(choose, asked.item_count, sales, segments, budget)
