"""Seeing that the results will be too many, long before they have been listed.

Below a node with one transaction left, every choice of its items that costs no more than the slack over
the threshold is a result. Such choices can be counted without being made.
"""

import numpy as np

from duckhui.mining import objectives
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.state import SearchState
from duckhui.mining.helpers import Array

_STEPS = 2048  # Costs are rounded up to this many parts of the slack, so the count stays a floor.


def results_at_least(state: SearchState, constraints: Constraints) -> float:
    """A floor on the number of results in the branches that the state is inside."""
    if objectives.blocker(constraints, objectives.Shortcut.COUNTING_AHEAD):
        return 0
    stack = state.space.stack
    for depth, frame in enumerate(stack.frames[: state.registers["depth"]]):
        branch = stack.branches[frame["next_branch"] - 1]
        if branch["stop"] - branch["first"] != 1:
            continue
        database = state.root if depth == 0 else stack.database
        transaction = database.transactions[branch["first"]]
        units = database.units[transaction["live"] : transaction["stop"]]
        length = frame["length"] + 1
        if constraints.min_length <= length and length + len(units) <= constraints.max_length:
            best = int(transaction["prefix_utility"]) + int(units[units > 0].sum())
            return _count_choices(np.abs(units), best - constraints.min_utility)
    return 0


def _count_choices(costs: Array, slack: int) -> float:
    step = slack // _STEPS + 1
    ways = np.zeros(slack // step + 1)
    ways[0] = 1
    for cost in np.sort(-(-costs // step))[:256]:
        if cost < len(ways):
            ways[cost:] += ways[: len(ways) - cost].copy()
    return float(ways.sum())
