"""The second step at a node: settling what happens to each item, from its local utility."""

from typing import NamedTuple

import numpy as np

from duckhui.mining import objectives
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.workspace import Scratch
from duckhui.mining.helpers import Array, helper
from duckhui.mining.objectives.interface import Context, Itemset

# An item is left out, carried into the children, or moved into the prefix.
DROP, KEEP, ABSORB = np.uint64(0), np.uint64(1), np.uint64(2)

LAST_IN_ORDER = 2**63 - 1  # an option's key, in place of its local utility


class Verdict(NamedTuple):
    """The first `kept` of `Scratch.pairs` are the live items, under their local utilities.

    A *perfect extension* is in all the node's baskets. It is absorbed into the prefix if no result
    can do without it. Otherwise it is an *option*, which has no branch and comes last in order.
    """

    has_results: bool
    length: int  # of the prefix, with the absorbed items
    kept: int
    options: int
    extensions: int  # kept items that can have a branch


@helper
def judge_items(
    context: Context, totals: Totals, prefix: Itemset, ceilings: Array, scratch: Scratch, pivot: int
) -> Verdict:
    min_utility, min_support = context.scope.min_utility, context.scope.min_support
    items, length = prefix.items, prefix.length
    kept = options = extensions = 0
    # At the root of a partition, an item's own branch keeps the search to the range.
    may_be_optional = length > 0 or not context.constraints.has_item_range
    for index in range(totals.touched):
        item = scratch.touched[index]
        local, facts = scratch.local[item], context.items[item]
        is_perfect = local.support == totals.support
        is_promising = local.bound >= min_utility and local.support >= min_support
        if local.is_witness:
            if item != pivot and (
                facts.closes or _dominates(local.gains, ceilings[item], min_utility)
            ):
                if is_perfect:
                    return Verdict(False, length, 0, 0, 0)
                scratch.actions[item] = KEEP if is_promising else DROP
            continue
        if is_perfect and (
            facts.closes or facts.required or totals.ceiling - local.gains < min_utility
        ):
            scratch.actions[item] = ABSORB
            items[length] = item
            length += 1
        elif is_promising:
            so_far = Itemset(items, length, totals.utility, totals.support)
            may_extend = objectives.may_extend(context, so_far, item, local.support + 0)
            if (
                may_extend or facts.closes
            ):  # If it cannot join an itemset, it can show one not closed.
                is_option = is_perfect and may_be_optional
                scratch.actions[item] = KEEP
                scratch.pairs[kept].key = LAST_IN_ORDER if is_option else local.bound
                scratch.pairs[kept].value = item
                kept += 1
                options += is_option
                extensions += may_extend and not is_option
    return Verdict(length <= context.constraints.max_length, length, kept, options, extensions)


@helper
def _dominates(least_units: int, ceiling: int, min_utility: int) -> bool:
    """Is there no result below, in any baskets that all hold this witness?

    With the witness added, such a result would be in the witness's own branch, and would earn at
    least `least_units` more. But nothing there earns more than its ceiling.
    """
    return least_units >= 0 and ceiling - min_utility < least_units


@helper
def rest_actions(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        scratch.actions[scratch.touched[index]] = DROP
