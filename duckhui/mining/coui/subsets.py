"""The results at a node: its prefix with each subset of its options, all in the same baskets.

So the search has one node where it would have one for each subset (LCM's hypercube). Long baskets
share hundreds of items, and dense data has most of its results here.
"""

from typing import Any

from duckhui.mining import objectives
from duckhui.mining.constraints import AVERAGE, LOWEST, MAXIMAL, SUPPORT, TOTAL, Constraints
from duckhui.mining.coui import antichains, ties
from duckhui.mining.coui.actions import LAST_IN_ORDER, Verdict
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import Node
from duckhui.mining.coui.scores import raise_threshold, score_of
from duckhui.mining.coui.workspace import Scratch, Workspace
from duckhui.mining.helpers import Array, helper, signed, unsigned
from duckhui.mining.itemsets import Log
from duckhui.mining.objectives.average import fraction_of, reaches
from duckhui.mining.objectives.interface import Context, Itemset
from duckhui.mining.sorting import push_to_heap, sort_pairs

_MOST_TIES = 200


@helper
def _is_by_number(context: Context) -> bool:
    """Is utility of no account, so that the options can come in the order that wins ties?"""
    return bool(context.constraints.measure == SUPPORT and context.scope.min_utility <= LOWEST + 1)


@helper
def weigh_options(
    source: ProjectedDatabase, node: Node, verdict: Verdict, context: Context, scratch: Scratch,
    options: Array,
) -> int:  # fmt: skip
    """Fill in the options, from the one that earns most. Returns how many earn above zero."""
    order, count = scratch.pairs[len(scratch.pairs) // 2 :], 0
    for index in range(verdict.kept):
        scratch.values[scratch.pairs[index].value] = 0
    for index in range(node.first, node.stop):
        for entry in range(source.transactions[index].live, source.transactions[index].stop):
            scratch.values[source.items[entry]] += source.units[entry]
    for index in range(verdict.kept):
        item = scratch.pairs[index].value
        if scratch.pairs[index].key == LAST_IN_ORDER:
            # Of equal ones, the smaller numbers come first, as they win ties.
            order[count].key = 0 if _is_by_number(context) else -scratch.values[item]
            order[count].value = signed(context.items[item].number) << 31 | item
            count += 1
    sort_pairs(order, count)
    total = gaining = 0
    for index in range(count):
        option = options[index]
        option.item = order[index].value & (2**31 - 1)
        option.units, option.units_before = scratch.values[option.item], total
        total += option.units
        gaining += option.units > 0
    options[count].units_before = total
    return gaining


@helper
def list_subsets(context: Context, frame: Any, space: Workspace, work: int) -> int:
    """Go on listing, depth first, until the work is spent or the log is full. Returns what is left."""
    state, listing, options = space.state[0], space.listing[0], space.options
    constraints, prefix, marks = context.constraints, space.stack.prefix, space.scratch.marks
    count, picked, place = listing.count, listing.picked, listing.next
    utility, support, is_reported = listing.utility, listing.support, listing.is_reported
    while work > 0:
        work -= 1
        length = frame.length + picked
        itemset = Itemset(prefix, length, utility, support)
        if not is_reported:
            if is_full(space.log, state):
                break
            is_reported = True
            if _is_wanted(context, itemset, space.kth_itemset, marks):
                _log(context.items, itemset, space.log, state)
                _rank(constraints, itemset, space.heap, state)
                frame.best_utility = max(frame.best_utility, utility)
                if picked == count and constraints.kind == MAXIMAL:  # It holds all the others.
                    picked, place = 0, count
        # The best that can follow: this option, the next ones that earn, and any that are needed.
        stop = min(max(listing.gaining, place + 1), place + constraints.max_length - length)
        stop = max(stop, place + constraints.min_length - length)
        may_win = place < stop <= count
        if may_win:
            option = options[unsigned(place)]
            best = utility + options[unsigned(stop)].units_before - option.units_before
            may_win = best >= state.min_utility
            if may_win and constraints.measure != TOTAL:
                work -= length
                may_win = _may_score(context, itemset, place, space)
            elif may_win and best == state.kth_score:
                work -= stop - place + length
                may_win = _wins_tie(context, length, place, stop, space)
        if may_win and constraints.has_hierarchy:
            work -= count + length
            may_win = antichains.may_win(context, itemset, place, space)
        if may_win:
            option = options[unsigned(place)]
            state.logged_length = min(state.logged_length, length)
            if objectives.may_extend(context, itemset, option.item, support):
                prefix[unsigned(length)], options[unsigned(picked)].pick = option.item, place
                utility += option.units
                picked += 1
                is_reported = False
            place += 1
        elif picked > 0:  # No later option does better.
            picked -= 1
            place = signed(options[unsigned(picked)].pick)
            utility -= options[unsigned(place)].units
            place += 1
        else:
            listing.is_running = False
            break
    listing.picked, listing.next, listing.utility = picked, place, utility
    listing.is_reported = is_reported
    return work


@helper
def _wins_tie(context: Context, length: int, first: int, stop: int, space: Workspace) -> bool:
    """Does the prefix with the options [first, stop) come before the k-th itemset?"""
    prefix = space.stack.prefix
    for offset in range(stop - first):
        prefix[length + offset] = space.options[first + offset].item
    longest = length + stop - first
    return ties.beats(prefix, longest, space.kth_itemset, context.items, space.scratch.marks)


@helper
def _may_score(context: Context, itemset: Itemset, place: int, space: Workspace) -> bool:
    """Can the itemset reach the least average or support, with options from `place` on?"""
    state, constraints, options = context.scope, context.constraints, space.options
    fewest = max(1, constraints.min_length - itemset.length)
    if constraints.measure == SUPPORT:
        if itemset.support != state.kth_score or itemset.support < state.min_score:
            return bool(itemset.support >= state.min_score)
        if _is_by_number(context):
            return _wins_tie(context, itemset.length, place, place + fewest, space)
        return bool(itemset.length + fewest <= state.kth_length)
    most = min(space.listing[0].count - place, constraints.max_length - itemset.length)
    for added in range(fewest, most + 1):
        after, length = options[place + added], itemset.length + added
        utility = itemset.utility + after.units_before - options[place].units_before
        if reaches(state, utility, length) and (
            not _is_tied(context, Itemset(itemset.items, length, utility, itemset.support))
            or _wins_tie(context, itemset.length, place, place + added, space)
        ):
            return True
        if after.units <= state.min_score:  # Neither it nor a later one can lift the average.
            break
    return False


@helper
def _is_tied(context: Context, itemset: Itemset) -> bool:
    """With the k-th itemset."""
    state, measure = context.scope, context.constraints.measure
    _, length, utility, support = itemset
    return score_of(measure, utility, support, length) == state.kth_score and (
        measure != AVERAGE or fraction_of(utility, length) == state.kth_fraction
    )


@helper
def is_full(log: Log, state: Any) -> bool:
    """Many ties end a block too, so that the collector names the itemset to beat."""
    has_room = state.found < len(log.found) and state.logged_items + state.longest <= len(log.items)
    return not has_room or has_many_ties(state.ties, state.heap_size)


@helper
def has_many_ties(ties: int, heap_size: int) -> bool:
    return ties > _MOST_TIES + heap_size // 4


@helper
def _is_wanted(context: Context, itemset: Itemset, kth_itemset: Array, marks: Array) -> bool:
    state = context.scope
    if itemset.utility < state.min_utility or itemset.support < state.min_support:
        return False
    if itemset.length < context.constraints.min_length:
        return False
    if _is_tied(context, itemset) and not ties.beats(
        itemset.items, itemset.length, kth_itemset, context.items, marks
    ):
        return False
    return objectives.accepts(context, itemset)


@helper
def _log(items: Array, itemset: Itemset, log: Log, state: Any) -> None:
    found = log.found[unsigned(state.found)]
    found.utility, found.support, found.scope = itemset.utility, itemset.support, state.scope
    found.shared, found.length = state.logged_length, itemset.length
    top = state.logged_items
    for index in range(unsigned(state.logged_length), unsigned(itemset.length)):
        log.items[unsigned(top)] = items[itemset.items[index]].number
        top += 1
    state.found += 1
    state.logged_items, state.logged_length = top, itemset.length
    state.result_items += itemset.length


@helper
def _rank(constraints: Constraints, itemset: Itemset, heap: Array, state: Any) -> None:
    if len(heap) == 0:
        return
    score = score_of(constraints.measure, itemset.utility, itemset.support, itemset.length)
    state.heap_size = push_to_heap(heap, state.heap_size, score)
    if state.heap_size == len(heap) and heap[0] > state.min_score:
        raise_threshold(state, heap[0], constraints)
        state.ties = 0
    state.ties += score == state.min_score
