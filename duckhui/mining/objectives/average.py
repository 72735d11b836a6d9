"""Average utility: utility over length. Its bounds are in `coui/average_utility.py`.

An average is a whole number of units and a fraction of one, so that it compares exactly.
"""

from typing import Any

from duckhui.mining.constraints import AVERAGE
from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut

_HALF = 31  # bits. No length has more, so two averages that differ have different fractions.
ONE = 1 << 2 * _HALF


@helper
def fraction_of(utility: Any, length: Any) -> Any:
    """What the average has above its floor, in parts of `ONE`, rounded up. Arrays will do too."""
    rest = utility % length << _HALF
    return (rest // length << _HALF) + ((rest % length << _HALF) + length - 1) // length


@helper
def reaches(scope: Any, utility: int, length: int) -> bool:
    """Does it reach the threshold? One that is longer than the k-th itemset must pass that."""
    whole = utility // length
    if whole != scope.min_score:
        return bool(whole > scope.min_score)
    least = scope.min_fraction
    if whole == scope.kth_score:
        least = max(least, scope.kth_fraction + (length > scope.kth_length))
    return bool(fraction_of(utility, length) >= least)


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    return context.constraints.measure != AVERAGE or reaches(
        context.scope, itemset.utility, itemset.length
    )


# A total is no less than a positive average, so TWU still bounds it.
AVERAGE_UTILITY = Objective(
    "measure := 'average'",
    lambda constraints: constraints.measure == AVERAGE,
    accepts,
    shortcuts=Shortcut.TWU_PRUNING,
)
