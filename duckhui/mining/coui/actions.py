"""The second step at a node: settling the action of each item from its tally."""

import numpy as np

from duckhui.mining import objectives
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.database import Scratch
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.helpers import Array, helper
from duckhui.mining.objectives.interface import Context, Itemset

# The action of an item at a node: left out, carried into the children, or moved into the prefix.
DROP, KEEP, PERFECT = np.uint64(0), np.uint64(1), np.uint64(2)


@helper
def judge_items(
    statistics: ItemStatistics,
    constraints: Constraints,
    pivot: int,
    totals: Totals,
    context: Context,
    scratch: Scratch,
    prefix: Array,
    length: int,
) -> tuple[int, int]:
    """Settle each item's action.

    Returns the prefix's new length and how many items may extend it, or -1 for a node whose
    itemsets are all outdone by those of another.
    """
    extensions = 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        if tally.support == totals.support and item != pivot:
            facts = statistics.items[item]
            if item < pivot and facts.closes:
                return length, -1
            indispensable = totals.ceiling - tally.remaining < constraints.min_utility
            if item > pivot and (indispensable or facts.closes or facts.required):
                scratch.actions[item] = PERFECT
                prefix[length] = item
                length += 1
                continue
        if (
            tally.bound < constraints.min_utility
            or tally.support < constraints.min_support
            or item == pivot
        ):
            continue
        if item > pivot and objectives.may_extend(
            context, Itemset(prefix, length, 0, totals.support), item, tally.support
        ):
            scratch.actions[item] = KEEP
            extensions += 1
        elif statistics.items[
            item
        ].closes:  # It cannot join an itemset, but may show one not closed.
            scratch.actions[item] = KEEP
    return length, extensions


@helper
def rest_actions(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        scratch.actions[scratch.touched[index]] = DROP
