"""All-confidence: support over that of the commonest member. A superset never has more."""

from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut


@helper
def commonest_support(context: Context, itemset: Itemset) -> int:
    commonest = 0
    for index in range(itemset.length):
        commonest = max(commonest, context.items[itemset.items[index]].support)
    return commonest


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    least = context.constraints.min_all_confidence
    return least == 0 or itemset.support / commonest_support(context, itemset) >= least


@helper
def may_extend(context: Context, prefix: Itemset, item: int, support: int) -> bool:
    least = context.constraints.min_all_confidence
    if least == 0:
        return True
    commonest = max(commonest_support(context, prefix), context.items[item].support)
    return bool(support / commonest >= least)


ALL_CONFIDENCE = Objective(
    "min_all_confidence",
    lambda constraints: constraints.min_all_confidence > 0,
    accepts,
    may_extend,
    Shortcut.TWU_PRUNING,
)
