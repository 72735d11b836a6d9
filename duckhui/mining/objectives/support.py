"""Ranking by support. Top-k raises the least support, which the search prunes by anyway."""

from duckhui.mining.constraints import SUPPORT
from duckhui.mining.helpers import helper
from duckhui.mining.objectives.interface import Context, Itemset, Objective, Shortcut


@helper
def may_extend(context: Context, prefix: Itemset, item: int, support: int) -> bool:
    """A superset has no more baskets, and loses a tie by its length."""
    if context.constraints.measure != SUPPORT:
        return True
    return bool(support > context.scope.kth_score or prefix.length < context.scope.kth_length)


BY_SUPPORT = Objective(
    "measure := 'support'",
    lambda constraints: constraints.measure == SUPPORT,
    may_extend=may_extend,
    shortcuts=Shortcut.TWU_PRUNING,
)
