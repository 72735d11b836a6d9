"""Seeing that the results will be too many, long before they have been listed.

Below a node with one suffix left, every choice of its items that costs no more than the slack over
the threshold is a result. Such choices can be counted without being made.
"""

import numpy as np

from duckhui.mining.constraints import ALL, Constraints
from duckhui.mining.coui.state import Walker
from duckhui.mining.jit import Array

_STEPS = 2048  # Costs are rounded up to this many parts of the slack, so the count stays a floor.


def results_at_least(walker: Walker, constraints: Constraints) -> float:
    """A floor on the number of results in the branches that the walker is inside."""
    if (
        constraints.kind != ALL
        or constraints.top_k
        or constraints.min_lift
        or constraints.limits_affinity
        or constraints.filters_rules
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
        if constraints.min_length <= length and length + len(units) <= constraints.max_length:
            best = int(suffix["path_utility"]) + int(units[units > 0].sum())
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
