"""Every two members must be a given pair. For bundles, those are the pairs that beat chance."""

from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective
from duckhui.mining.postings import holds


@helper
def may_extend(context: Context, prefix: Itemset, item: int, support: int) -> bool:
    for index in range(prefix.length if context.constraints.has_pair_rule else 0):
        one, other = context.items[prefix.items[index]].number, context.items[item].number
        if not holds(context.pairs, min(one, other), max(one, other)):
            return False
    return True


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    for length in range(1, itemset.length if context.constraints.has_pair_rule else 0):
        prefix = Itemset(itemset.items, length, itemset.utility, itemset.support)
        if not may_extend(context, prefix, itemset.items[length], itemset.support):
            return False
    return True


# Chance depends on the sizes of whole baskets, so no item may be dropped beforehand.
PAIR_RULE = Objective(
    "kind := 'bundles'", lambda constraints: constraints.has_pair_rule, accepts, may_extend
)
