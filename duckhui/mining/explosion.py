"""Seeing that the results will be too many, long before they have been listed.

Below a node with one suffix left, every choice of its items that costs no more than the slack over
the threshold is a result. Such choices can be counted without being made.
"""

import numpy as np

from duckhui.mining.goal import ALL, Goal
from duckhui.mining.jit import Array
from duckhui.mining.walker import Walker

_STEPS = 2048  # Costs are rounded up to this many parts of the slack, so the count stays a floor.


def results_at_least(walker: Walker, goal: Goal) -> float:
    """A floor on the number of results in the branches that the walker is inside."""
    if (
        goal.kind != ALL
        or goal.top_k
        or goal.min_lift
        or goal.limits_affinity
        or goal.filters_rules
    ):
        return 0
    stack = walker.space.stack
    for depth, frame in enumerate(stack.frames[: walker.state["depth"]]):
        branch = stack.branches[frame["next_branch"] - 1]
        if branch["stop"] - branch["first"] != 1:
            continue
        forest = walker.root if depth == 0 else stack.forest
        suffix = forest.suffixes[branch["first"]]
        units = forest.units[suffix["live"] : suffix["stop"]]
        length = frame["length"] + 1
        if goal.min_length <= length and length + len(units) <= goal.max_length:
            best = int(suffix["path_utility"]) + int(units[units > 0].sum())
            return _count_choices(np.abs(units), best - goal.min_utility)
    return 0


def _count_choices(costs: Array, slack: int) -> float:
    step = slack // _STEPS + 1
    ways = np.zeros(slack // step + 1)
    ways[0] = 1
    for cost in np.sort(-(-costs // step))[:256]:
        if cost < len(ways):
            ways[cost:] += ways[: len(ways) - cost].copy()
    return float(ways.sum())
