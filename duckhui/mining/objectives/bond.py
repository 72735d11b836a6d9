"""Bond: support over the number of baskets with any member. A superset never has more."""

from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut
from duckhui.mining.postings import count_holding_any, count_uncovered


@helper
def _covered(context: Context, itemset: Itemset) -> int:
    return count_holding_any(context.postings, context.cover, itemset.items, itemset.length)


@helper
def accepts(context: Context, itemset: Itemset) -> bool:
    least = context.constraints.min_bond
    return least == 0 or itemset.support / _covered(context, itemset) >= least


@helper
def may_extend(context: Context, prefix: Itemset, item: int, support: int) -> bool:
    least = context.constraints.min_bond
    if least == 0:
        return True
    covered, own = _covered(context, prefix), context.items[item].support
    # The union is counted only where its least and its greatest size leave the answer open.
    if support / max(covered, own) < least:
        return False
    if support / min(covered + own, context.scope.basket_count) >= least:
        return True
    return support / (covered + count_uncovered(context.postings, context.cover, item)) >= least


BOND = Objective(
    "min_bond",
    lambda constraints: constraints.min_bond > 0,
    accepts,
    may_extend,
    Shortcut.TWU_PRUNING,
    needs_postings=True,
)
