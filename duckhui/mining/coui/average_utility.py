"""Bounds on average utility, which tighten a node's second step and its last.

An item that joins an itemset brings at most its *gains* in all the node's baskets (dHAUIM's vertical
bound). Beside a given item, it brings at most that one's *cap*: the largest line of each of its
baskets (the auub). Only an item that brings more than the threshold can lift an average to it. Items
are ordered by falling gains, so most branches have no such item left, and their bound is exact.
"""

from typing import Any

from duckhui.mining.constraints import CLOSED, LOWEST, UNLIMITED
from duckhui.mining.coui.actions import ABSORB, DROP, KEEP, LAST_IN_ORDER, Verdict
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import Node
from duckhui.mining.coui.workspace import Scratch
from duckhui.mining.helpers import Array, helper, unsigned
from duckhui.mining.objectives.average import reaches
from duckhui.mining.objectives.interface import Context
from duckhui.mining.sorting import keep_largest, sort_pairs

# What other items bring: a falling list, its length, and how many items there are. The rest bring 0.
Others = tuple[Array, int, int]


@helper
def _best(
    context: Context, utility: int, length: int, fewest: int, cap: int, others: Others
) -> int:
    """The best score of an itemset with at least `fewest` of the others, or LOWEST if none will do."""
    gains, count, most = others
    shortest = max(context.constraints.min_length, length + fewest)
    most, best = min(most, context.constraints.max_length - length), LOWEST
    for added in range(most + 1 if utility > LOWEST else 0):
        gain = min(gains[added], cap) if added < count else 0
        if length + added >= shortest:
            if reaches(context.scope, utility, length + added):
                best = max(best, utility // (length + added))
            if gain <= max(best, context.scope.min_score):
                break
        utility += gain
    return best


@helper
def _note(context: Context, gain: int, length: int, gains: Array, count: int) -> int:
    """Add to the falling list, if the item can lift an average or may be needed for its length."""
    needed = max(1, context.constraints.min_length - length)
    if count < needed or gain > min(gains[needed - 1], context.scope.min_score):
        count, _ = keep_largest(gains, count, context.scope.longest, gain)
    return count


@helper
def _loses_too_much(
    context: Context, source: ProjectedDatabase, own: Any, utility: int, length: int,
    scratch: Scratch,
) -> bool:  # fmt: skip
    """Under a threshold below zero, a result has a basket that reaches it alone. Is this none?"""
    order, count = scratch.pairs[len(scratch.pairs) // 2 :], 0
    for entry in range(own.live, own.stop):
        if scratch.actions[source.items[entry]] & KEEP:
            order[count].key, order[count].value = -source.units[entry], 0
            count += 1
    sort_pairs(order, count)
    for index in range(count):
        scratch.values[index] = -order[index].key
    return _best(context, utility, length, 1, UNLIMITED, (scratch.values, count, count)) == LOWEST


@helper
def _add_up(
    context: Context, source: ProjectedDatabase, node: Node, verdict: Verdict, scratch: Scratch
) -> None:
    items, units, transactions = source
    for index in range(verdict.kept):
        sums = scratch.sums[scratch.pairs[index].value]
        sums.with_item, sums.prefix, sums.gains, sums.cap = LOWEST, LOWEST, 0, 0
    is_negative = LOWEST + 1 < context.scope.min_score < 0
    for index in range(node.first, node.stop):
        own = transactions[unsigned(index)]
        utility, largest = own.prefix_utility, 0
        for entry in range(own.live, own.stop):
            action = scratch.actions[items[entry]]
            utility += units[entry] if action & ABSORB else 0
            largest = max(largest, units[entry] if action & KEEP else 0)
        if is_negative and _loses_too_much(context, source, own, utility, verdict.length, scratch):
            continue
        for entry in range(own.live, own.stop):
            if scratch.actions[items[entry]] & KEEP:
                sums = scratch.sums[items[entry]]
                sums.with_item = max(sums.with_item, 0) + max(utility + units[entry], 0)
                sums.prefix = max(sums.prefix, 0) + max(utility, 0)
                sums.gains += max(units[entry], 0)
                sums.cap += largest


@helper
def drop_unpromising(
    context: Context, source: ProjectedDatabase, node: Node, verdict: Verdict, scratch: Scratch
) -> Verdict:
    """Of the items that the bounds on total utility have kept. The rest get their order."""
    _add_up(context, source, node, verdict, scratch)
    pairs, length, is_closed = scratch.pairs, verdict.length, context.constraints.kind == CLOSED
    count = 0
    for index in range(verdict.kept):
        gain = scratch.sums[pairs[index].value].gains
        count = _note(context, gain, length, scratch.values, count)
    others = scratch.values, count, verdict.kept
    kept = options = 0
    for index in range(verdict.kept):
        item, is_option = pairs[index].value, pairs[index].key == LAST_IN_ORDER
        sums = scratch.sums[item]
        # An item bears witness without joining.
        utility, joins = (sums.prefix, 0) if is_closed else (sums.with_item, 1)
        if _best(context, utility, length + joins, 1 - joins, sums.cap, others) == LOWEST:
            scratch.actions[item] = DROP
            continue
        pairs[kept].key, pairs[kept].value = LAST_IN_ORDER if is_option else -sums.gains, item
        kept += 1
        options += is_option
    extensions = min(verdict.extensions, kept - options)
    return Verdict(verdict.has_results, length, kept, options, extensions)


@helper
def bound_children(context: Context, length: int, kept: int, scratch: Scratch) -> None:
    """Each of the first `kept` of `Scratch.pairs`, by the items after it."""
    count = 0
    for after in range(kept):
        sums = scratch.sums[scratch.pairs[kept - 1 - after].value]
        others = scratch.values, count, after
        sums.score = _best(context, sums.with_item, length + 1, 0, sums.cap, others)
        count = _note(context, sums.gains, length, scratch.values, count)
