"""Whether an itemset is wanted, beyond its utility and support."""

from duckhui.mining import objectives
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.actions import KEEP
from duckhui.mining.coui.database import Scratch
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.helpers import Array, helper
from duckhui.mining.objectives.interface import Context, Itemset
from duckhui.mining.sorting import sort_values


@helper
def is_wanted(
    statistics: ItemStatistics,
    context: Context,
    kth_itemset: Array,
    values: Array,
    itemset: Itemset,
) -> bool:
    """`kth_itemset` is the last of the top k so far, or is empty."""
    constraints = context.constraints
    prefix, length, utility, support = itemset
    if utility < constraints.min_utility or support < constraints.min_support:
        return False
    if not constraints.min_length <= length <= constraints.max_length:
        return False
    ties = utility == constraints.min_utility and 0 < len(kth_itemset) <= length
    if ties and (
        length > len(kth_itemset)
        or not _sorts_before(statistics, prefix, length, values, 0, kth_itemset)
    ):
        return False
    return objectives.accepts(context, itemset)


@helper
def _sorts_before(
    statistics: ItemStatistics,
    prefix: Array,
    length: int,
    numbers: Array,
    added: int,
    kth_itemset: Array,
) -> bool:
    """Does the prefix, with the `added` items already in `numbers`, sort before the kth_itemset?"""
    for index in range(length):
        numbers[added + index] = statistics.items[prefix[index]].number
    sort_values(numbers, added + length)
    for index in range(added + length):
        if numbers[index] != kth_itemset[index]:
            return numbers[index] < kth_itemset[index]  # type: ignore[no-any-return]
    return False


@helper
def can_only_lose_ties(
    statistics: ItemStatistics,
    constraints: Constraints,
    kth_itemset: Array,
    scratch: Scratch,
    totals: Totals,
    prefix: Array,
    length: int,
) -> bool:
    """Can this node's descendants at best tie with the kth_itemset, and then lose on length or order?

    Without this test, items of equal worth make the search list every way to tie.
    """
    values = scratch.values
    count = 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        if scratch.actions[item] == KEEP:
            if scratch.tallies[item].bound > constraints.min_utility:
                return False
            values[count] = scratch.tallies[item].remaining
            count += 1
    sort_values(values, count)
    reached, added = totals.floor, 0
    for index in range(length):
        reached += scratch.tallies[
            prefix[index]
        ].remaining  # Only absorbed items still have a remaining.
    while added < count and (
        reached < constraints.min_utility or added < max(1, constraints.min_length - length)
    ):
        added += 1
        reached += values[count - added]
    if length + added != len(kth_itemset):
        return length + added > len(kth_itemset)
    count = 0
    for index in range(totals.touched):
        if scratch.actions[scratch.touched[index]] == KEEP:
            values[count] = statistics.items[scratch.touched[index]].number
            count += 1
    sort_values(values, count)
    return not _sorts_before(statistics, prefix, length, values, added, kth_itemset)
