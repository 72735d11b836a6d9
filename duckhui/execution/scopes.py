"""Going through the scopes of spilled baskets: many at once where they fit, and else each in pieces."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np

from duckhui.execution.lines import Spilled
from duckhui.execution.pieces import in_order, joined
from duckhui.execution.scratch import Selection
from duckhui.mining.baskets import Sales
from duckhui.mining.helpers import Array
from duckhui.runtime.budget import Budget

Value = TypeVar("Value")
AtOnce = Callable[[Sales, Array, Budget], Value]  # of baskets in memory, and their scopes


def scopes_that_fit(
    spilled: Spilled, scopes: Array, work_for: Callable[[Array], AtOnce[Value]]
) -> Iterator[tuple[Array, Value]]:
    """The places of some scopes, with the result of the work for those."""
    runner, places = spilled.runner, np.flatnonzero(_fit(spilled, scopes))
    places = places[np.lexsort((scopes["stop"][places], scopes["first"][places]))]
    firsts, stops = scopes["first"][places], np.maximum.accumulate(scopes["stop"][places])
    starts, ends = spilled.lines_until(firsts), spilled.lines_until(stops)

    def tasks() -> Iterator[Callable[[Budget], tuple[Array, Value]]]:
        done = 0
        while done < len(places):
            room = starts[done] + runner.range_lines
            stop = max(int(np.searchsorted(ends, room, side="right")), done + 1)
            own = places[done:stop]
            baskets = Selection(spilled.runs, int(firsts[done]), int(scopes["stop"][own].max()))
            yield partial(_at_once, baskets, spilled.parents, own, scopes[own], work_for(own))
            done = stop

    return runner.run("mining", tasks(), runner.searches)


def _at_once(
    baskets: Selection,
    parents: Array,
    places: Array,
    scopes: Array,
    work: AtOnce[Value],
    budget: Budget,
) -> tuple[Array, Value]:
    keys, sales = in_order(*joined(baskets.slices()))
    scopes = scopes.copy()
    for edge in ("first", "stop"):
        scopes[edge] = np.searchsorted(keys, scopes[edge])
    return places, work(sales._replace(parents=parents), scopes, budget)


def large_scopes(spilled: Spilled, scopes: Array) -> Iterator[tuple[Array, Selection]]:
    """The places of scopes that have the same baskets, and those baskets."""
    places = np.flatnonzero(~_fit(spilled, scopes))
    places = places[np.lexsort((scopes["stop"][places], scopes["first"][places]))]
    is_new = np.diff(scopes["first"][places]) | np.diff(scopes["stop"][places])
    for own in np.split(places, np.flatnonzero(is_new) + 1) if len(places) else ():
        yield (
            own,
            Selection(spilled.runs, int(scopes["first"][own[0]]), int(scopes["stop"][own[0]])),
        )


def _fit(spilled: Spilled, scopes: Array) -> Array:
    room = spilled.runner.range_lines
    return spilled.lines_until(scopes["stop"]) - spilled.lines_until(scopes["first"]) <= room
