"""An itemset never holds a node with its own ancestor, which would count a sale twice.

`coui/antichains.py` has the bounds that follow from that.
"""

from duckhui.mining.helpers import helper
from duckhui.mining.hierarchy import is_below
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut


@helper
def may_extend(context: Context, prefix: Itemset, item: int, support: int) -> bool:
    parents = context.constraints.parents
    for index in range(prefix.length if context.constraints.has_hierarchy else 0):
        one, other = context.items[prefix.items[index]].number, context.items[item].number
        if is_below(parents, one, other) or is_below(parents, other, one):
            return False
    return True


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    for length in range(1, itemset.length if context.constraints.has_hierarchy else 0):
        prefix = Itemset(itemset.items, length, itemset.utility, itemset.support)
        if not may_extend(context, prefix, itemset.items[length], itemset.support):
            return False
    return True


# An ancestor is in all of a member's baskets and still cannot join, so nothing dominates.
HIERARCHY = Objective(
    "levels",
    lambda constraints: constraints.has_hierarchy,
    accepts,
    may_extend,
    Shortcut.TWU_PRUNING | Shortcut.BY_PARTITION,
)
