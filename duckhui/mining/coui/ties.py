"""Top-k's ties: at one score, fewer items win, and then the smaller itemset.

Without these tests, items of equal worth make the search list every way to tie.
"""

from duckhui.mining.coui.actions import Verdict
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.workspace import Scratch
from duckhui.mining.helpers import Array, helper
from duckhui.mining.objectives.interface import Context
from duckhui.mining.sorting import sort_pairs


@helper
def beats(ranks: Array, length: int, kth_itemset: Array, items: Array, marks: Array) -> bool:
    """Does the itemset of these ranks come before the k-th one, which is of sorted numbers?"""
    if length != len(kth_itemset):
        return length < len(kth_itemset)
    for index in range(length):
        marks[items[ranks[index]].number] = True
    shared = 0
    while shared < length and marks[kth_itemset[shared]]:
        shared += 1
    # It wins if it has another number under the first one that it lacks.
    smaller = 0
    for index in range(length):
        number = items[ranks[index]].number
        marks[number] = False
        smaller += shared < length and number < kth_itemset[shared]
    return smaller > shared


@helper
def can_only_lose(
    context: Context, totals: Totals, verdict: Verdict, prefix: Array, kth_itemset: Array,
    scratch: Scratch,
) -> bool:  # fmt: skip
    """Can the supersets of the node's prefix at best tie with the k-th itemset, and then lose?"""
    threshold, pairs, length = context.scope.kth_score, scratch.pairs, verdict.length
    for index in range(verdict.kept):
        if scratch.local[pairs[index].value].bound > threshold:
            return False
    order = pairs[len(pairs) // 2 :]
    for index in range(verdict.kept):
        order[index].key, order[index].value = -scratch.local[pairs[index].value].gains, 0
    sort_pairs(order, verdict.kept)
    reached, added = totals.floor, 0
    for index in range(length):
        local = scratch.local[prefix[index]]
        reached += 0 if local.is_witness else local.gains  # of those absorbed here
    while added < verdict.kept and (
        reached < threshold or added < max(1, context.constraints.min_length - length)
    ):
        reached -= order[added].key
        added += 1
    for index in range(verdict.kept):
        item = pairs[index].value
        order[index].key, order[index].value = context.items[item].number, item
    sort_pairs(order, verdict.kept)
    for index in range(added):
        prefix[length + index] = order[index].value
    return not beats(prefix, length + added, kth_itemset, context.items, scratch.marks)
