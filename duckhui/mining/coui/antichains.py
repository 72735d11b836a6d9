"""Tighter bounds under a hierarchy, where the other steps count a sale once at each level.

An itemset is an *antichain*: none of its nodes is above another. The most that one can take from a
transaction follows from the leaves up: at each node, what that earns or else the best below it.
That holds for any utilities, so also with losses and in merged transactions.
"""

from typing import Any

from duckhui.mining.constraints import TOTAL
from duckhui.mining.coui import ties
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import Node, Totals, look_ahead
from duckhui.mining.coui.workspace import Scratch, Workspace
from duckhui.mining.helpers import Array, helper, signed, unsigned
from duckhui.mining.objectives.interface import Context, Itemset


@helper
def _add(forest: Array, parents: Array, number: int, units: int) -> int:
    """Returns what the best antichain gains by this node."""
    forest[number].own = max(units, 0)
    growth, above = max(units - forest[number].below, 0), parents[number]
    while above != 0 and growth > 0:
        ancestor = forest[above]
        surplus = max(ancestor.own - ancestor.below, 0)
        ancestor.below += growth
        growth, above = max(growth - surplus, 0), parents[above]
    return growth


@helper
def _displaced(forest: Array, parents: Array, number: int) -> int:
    """What the best antichain loses if it must leave room for this node."""
    lost, above = forest[number].below, unsigned(number)
    while above != 0:
        lost += max(forest[above].own - forest[above].below, 0)
        above = parents[above]
    return lost  # type: ignore[no-any-return]


@helper
def _rest(forest: Array, parents: Array, number: int) -> None:
    while number != 0:
        node = forest[number]
        node.own, node.below, node.is_member, node.has_member = 0, 0, False, False
        number = parents[number]


@helper
def _is_free(forest: Array, parents: Array, number: int) -> bool:
    """Is it neither above nor below a member?"""
    above = parents[number]
    while above != 0 and not forest[above].is_member:
        above = parents[above]
    return bool(above == 0 and not forest[number].has_member)


@helper
def _mark_members(context: Context, itemset: Itemset, forest: Array) -> bool:
    """Returns whether they are an antichain. Absorbing can leave a prefix that is none."""
    parents, is_antichain = context.constraints.parents, True
    for index in range(itemset.length):
        number = context.items[itemset.items[index]].number
        is_antichain &= _is_free(forest, parents, number)
        forest[number].is_member = True
        while number != 0:
            forest[number].has_member = True
            number = parents[number]
    return is_antichain


@helper
def _rest_members(context: Context, itemset: Itemset, forest: Array) -> None:
    for index in range(itemset.length):
        _rest(forest, context.constraints.parents, context.items[itemset.items[index]].number)


@helper
def tighten_local(
    context: Context, source: ProjectedDatabase, node: Node, totals: Totals, prefix: Itemset,
    scratch: Scratch,
) -> Totals:  # fmt: skip
    """Leave out the prefix's relatives, and lower the local utilities of the other touched items."""
    parents, forest, bounds = context.constraints.parents, scratch.forest, scratch.values
    is_antichain, free = _mark_members(context, prefix, forest), 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        if is_antichain and _is_free(forest, parents, context.items[item].number):
            scratch.touched[unsigned(free)], bounds[item] = item, 0
            free += 1
        else:
            local = scratch.local[item]
            local.bound, local.gains, local.support, local.is_witness = 0, 0, 0, 0
    _rest_members(context, prefix, forest)
    if free > 0 and context.scope.min_utility >= 0:  # No bound from here is negative.
        for index in range(node.first, node.stop):
            look_ahead(source, index, node.stop - 1, True)
            _add_best_cases(context, source, source.transactions[unsigned(index)], scratch)
        for index in range(free):
            item = scratch.touched[index]
            scratch.local[item].bound = min(scratch.local[item].bound, bounds[item])
    return Totals(totals.utility, totals.support, totals.floor, totals.ceiling, free)


@helper
def _add_best_cases(
    context: Context, source: ProjectedDatabase, transaction: Any, scratch: Scratch
) -> None:
    parents, forest, (items, units, _) = context.constraints.parents, scratch.forest, source
    best_case = transaction.prefix_utility
    for entry in range(transaction.live, transaction.stop):
        if scratch.local[items[entry]].support > 0:
            best_case += _add(forest, parents, context.items[items[entry]].number, units[entry])
    for entry in range(transaction.live, transaction.stop):
        if scratch.local[items[entry]].support > 0:
            lost = _displaced(forest, parents, context.items[items[entry]].number)
            scratch.values[items[entry]] += max(best_case - lost + units[entry], 0)
    for entry in range(transaction.live, transaction.stop):
        if scratch.local[items[entry]].support > 0:
            _rest(forest, parents, context.items[items[entry]].number)


@helper
def tighten_subtrees(
    context: Context, database: ProjectedDatabase, row_count: int, kept: int, scratch: Scratch
) -> None:
    """Lower the subtree utilities of the first `kept` of `Scratch.pairs`."""
    parents, forest, bounds = context.constraints.parents, scratch.forest, scratch.values
    items, units, _ = database
    for index in range(kept):
        bounds[scratch.pairs[index].value] = 0
    for index in range(row_count):
        row = scratch.rows[index]
        best_case, stop = row.prefix_utility, signed(row.stop)
        for back in range(stop - row.live):
            entry = unsigned(stop - 1 - back)
            number, worth = context.items[items[entry]].number, units[entry]
            bounds[items[entry]] += max(best_case - _displaced(forest, parents, number) + worth, 0)
            best_case += _add(forest, parents, number, worth)
        for entry in range(row.live, row.stop):
            _rest(forest, parents, context.items[items[entry]].number)
    for index in range(kept):
        item = scratch.pairs[index].value
        scratch.subtree[item].bound = min(scratch.subtree[item].bound, bounds[item])


@helper
def may_win(context: Context, itemset: Itemset, first: int, space: Workspace) -> bool:
    """Can the itemset, with any of the options from `first` on, be a result?

    A few long baskets have hundreds of options, and each node with one child doubles their ties.
    """
    parents, forest, state = context.constraints.parents, space.scratch.forest, space.state[0]
    options, count = space.options, space.listing[0].count
    is_open, best = _mark_members(context, itemset, forest), itemset.utility
    for place in range(first, count):
        number = context.items[options[place].item].number
        if _is_free(forest, parents, number):
            best += _add(forest, parents, number, options[place].units)
    is_open &= best >= state.min_utility
    if is_open and context.constraints.measure == TOTAL and best == state.kth_score:
        length = itemset.length
        for place in range(first, count):  # Of equal options, the smaller number comes first.
            if _takes_place(forest, parents, context.items[options[place].item].number):
                itemset.items[length] = options[place].item
                length += 1
        marks = space.scratch.marks
        is_open = ties.beats(itemset.items, length, space.kth_itemset, context.items, marks)
    for place in range(first, count):
        _rest(forest, parents, context.items[options[place].item].number)
    _rest_members(context, itemset, forest)
    return is_open


@helper
def _takes_place(forest: Array, parents: Array, number: int) -> bool:
    """The shortest best antichain has the highest nodes that earn no less than all below them. Is
    this one of them, or does it earn as much as the one above it, whose place is not yet taken?"""
    highest, above = unsigned(0), unsigned(number)
    while above != 0:
        if forest[above].own >= max(forest[above].below, 1):
            highest = above
        above = parents[above]
    if highest == 0 or forest[highest].is_member or forest[highest].own != forest[number].own:
        return False
    forest[highest].is_member = True
    return True
