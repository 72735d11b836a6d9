"""What makes a search hard, and which option would help."""

import numpy as np

from duckhui.mining.coui.problem import Problem

_LONG = 100  # items in a basket
_ALIKE = 0.1  # of the items, in the average basket


def explain(problem: Problem, scope: int) -> str:
    """A clause about one scope, such as 'long baskets: try max_length := 4'."""
    baskets, constraints = problem.baskets, problem.constraints
    starts = baskets.starts[problem.scopes[scope]["first"] : problem.scopes[scope]["stop"] + 1]
    lengths = np.diff(starts)
    item_count = np.count_nonzero(np.bincount(baskets.items[starts[0] : starts[-1]]))
    if long := np.count_nonzero(lengths >= _LONG):
        cause = f"{long:,} basket(s) of {_LONG} to {lengths.max():,} items make very many itemsets"
    elif lengths.sum() > _ALIKE * item_count * len(lengths):
        cause = (
            f"the baskets are much alike, with {lengths.mean():.0f} of {item_count:,} items each"
        )
    else:
        cause = "very many itemsets come near the threshold"
    if constraints.min_lift:
        cause += ", and min_lift rules none out in advance"
    # Long baskets have their subsets in common, so min_support seldom helps. A length always does.
    shortest = max(constraints.min_length, len(problem.required), 2)
    length = max(shortest, min(constraints.max_length - 1, 3 if long else 4))
    if length < constraints.max_length:
        return f"{cause}: try max_length := {length}"
    if long:
        return f"{cause}: leave the longest baskets out of the source"
    return f"{cause}: try a {'smaller top_k' if constraints.top_k else 'higher threshold'}"
