"""Seeing that the results will be too many, long before they have been listed."""

import time

import numpy as np

from duckhui.mining import objectives
from duckhui.mining.constraints import MAXIMAL
from duckhui.mining.coui.database import ROOT
from duckhui.mining.coui.state import SearchState
from duckhui.mining.coui.workspace import Workspace
from duckhui.mining.helpers import Array
from duckhui.mining.objectives import Shortcut
from duckhui.runtime.budget import Budget

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_BEFORE_SAMPLING = 1.5
_STEPS = 2048  # Costs are rounded up to this many parts of the slack, so a count stays a floor.
_TRIES = 4  # branches at each step of a dive
_STAKE = 0.2  # of the wealth, on each dive
_ODDS = 10**9


class Forecast:
    """Looks at one thread's search now and then."""

    def __init__(self, state: SearchState) -> None:
        self._state, self._constraints = state, state.problem.constraints
        self._counts_ahead = not objectives.blocker(self._constraints, Shortcut.COUNTING_AHEAD)
        # What a top-k or a maximal search meets on its way may yet be sifted out.
        self._samples = not self._constraints.top_k and self._constraints.kind != MAXIMAL
        self._sampler: _Sampler | None = None
        self._scope, self._scope_since = state.scope, time.monotonic()
        self._next_look = self._scope_since + _SECONDS_BETWEEN_LOOKS

    def check(self, budget: Budget) -> None:
        """Raise if the results will pass `max_results`."""
        state, now = self._state, time.monotonic()
        if now < self._next_look or state.scope is None:
            return
        if self._counts_ahead:
            lengths = self._constraints.min_length, self._constraints.max_length
            budget.check_results(_count_ahead(state.space, *lengths), 0)
        if state.scope != self._scope:
            self._scope, self._scope_since, self._sampler = state.scope, now, None
        if self._samples and now - self._scope_since > _SECONDS_BEFORE_SAMPLING:
            self._sampler = self._sampler or _Sampler(state)
            # The longer the samples show nothing, the less time they get.
            until = now + _SECONDS_BETWEEN_LOOKS * _SECONDS_BEFORE_SAMPLING / (
                now - self._scope_since
            )
            while time.monotonic() < until:
                if self._sampler.shows_more_than(budget.max_results):
                    budget.check_results(budget.max_results + 1, 0)
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS


def _count_ahead(space: Workspace, min_length: int, max_length: int) -> float:
    """A floor on the number of subsets that the running listing reports, without listing them."""
    state, listing = space.state[0], space.listing[0]
    length = int(space.stack.frames[state["depth"]]["length"])
    if not listing["is_running"] or length + listing["count"] > max_length:
        return 0
    options = space.options[: listing["count"]]
    units = options["units"]
    base = int(listing["utility"] - units[options["pick"][: listing["picked"]]].sum())
    forced = max(min_length - length, 0)  # Count only the subsets that take the best few.
    free = units[forced:]
    slack = base + int(units[:forced].sum() + free[free > 0].sum() - state["min_utility"])
    if slack < 0 or listing["support"] < state["min_support"]:
        return 0
    step = slack // _STEPS + 1
    ways = np.zeros(slack // step + 1)
    ways[0] = 1
    for cost in np.sort(-(-np.abs(free) // step))[:256]:
        if cost < len(ways):
            ways[cost:] += ways[: len(ways) - cost].copy()
    return float(ways.sum())


class _Sampler:
    """Knuth's estimate of a search tree: go down random branches, and count each result that is met
    as many times as it was unlikely.

    A dive is unbiased but seldom near. So each is a bet, which is fair or worse while the results are
    within their limit. By Ville's inequality, the odds of ever winning `_ODDS` times the stake are then
    one in `_ODDS`.
    """

    def __init__(self, like: SearchState) -> None:
        # Dominance needs the results of the branches that a dive skips.
        problem = like.problem._replace(has_dominance=False)
        self._state = SearchState(problem, np.array([like.scope]), *like.sizes)
        while self._state.registers["depth"] < ROOT:
            self._state.advance(1)
        self._first_tree = int(self._state.space.stack.frames[ROOT]["next_branch"])
        self._chance = np.random.default_rng(0)
        self._wealth = 1.0

    def shows_more_than(self, limit: int) -> bool:
        """Dive once more. Do all dives so far show that the scope has more results than this?"""
        self._wealth *= 1 - _STAKE + _STAKE * self._dive() / limit
        return self._wealth > _ODDS

    def _dive(self) -> float:
        estimate, weight, depth = 0.0, 1.0, ROOT
        self._state.space.stack.frames[ROOT]["next_branch"] = self._first_tree
        while (volumes := self._volumes(depth)).any():
            first = int(self._state.space.stack.frames[depth]["next_branch"])
            # Most branches end at once, so try a few, and follow one by the size of what is below.
            tried = self._chance.choice(len(volumes), _TRIES, p=volumes / volumes.sum())
            weights = weight * volumes.sum() / volumes[tried] / _TRIES
            below = np.zeros(_TRIES)
            for place, branch in enumerate(tried):
                estimate += weights[place] * self._visit(depth, first + branch)
                below[place] = weights[place] * self._volumes(depth + 1).sum()
            if not below.any():
                break
            place = self._chance.choice(_TRIES, p=below / below.sum())
            self._visit(depth, first + tried[place])
            weight, depth = weights[place] * below.sum() / below[place], depth + 1
        return estimate

    def _volumes(self, depth: int) -> Array:
        stack = self._state.space.stack
        branches = stack.branches[
            stack.frames[depth]["next_branch"] : stack.frames[depth]["branch_top"]
        ]
        return np.where(branches["stop"] > branches["first"], branches["volume"], 0.0)

    def _visit(self, depth: int, branch: int) -> int:
        """Expand one node. Returns 1 if its own itemset is a result."""
        state = self._state
        state.space.listing["is_running"] = False
        state.registers["depth"], state.space.stack.frames[depth]["next_branch"] = depth, branch
        state.advance(1)
        if state.space.listing[0]["is_running"]:
            state.advance(1)
        return state.take_block().size
