"""Belonging to one partition of larger data: the item of lowest rank is in its range."""

from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    if not context.constraints.has_item_range:
        return True
    lowest = itemset.items[0]
    for index in range(itemset.length):
        lowest = min(lowest, itemset.items[index])
    return bool(context.scope.first_rank <= lowest < context.scope.stop_rank)


# A partition has no item below its range, unless that can show an itemset not closed.
ITEM_RANGE = Objective(
    "a range of items",
    lambda constraints: constraints.has_item_range,
    accepts,
    shortcuts=Shortcut.TWU_PRUNING | Shortcut.DOMINANCE,
)
