"""Lift: P(itemset) over the product of its items' P. A rare item raises it, so it has no bound."""

from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut

# Lift is a long product of ratios. One that equals the limit must not fail by its rounding.
_TOLERANCE = 1e-12


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    if context.constraints.min_lift == 0:
        return True
    lift = itemset.support / context.scope.basket_count
    for index in range(itemset.length):
        lift *= context.items[itemset.items[index]].rarity
    return bool(lift >= context.constraints.min_lift * (1 - _TOLERANCE))


LIFT = Objective(
    "min_lift",
    lambda constraints: constraints.min_lift > 0,
    accepts,
    shortcuts=Shortcut.TWU_PRUNING | Shortcut.DOMINANCE,
)
