"""The steps that expand one node, in the order that `search.py` takes them."""

from typing import Any, NamedTuple

import numpy as np

from duckhui.mining.goal import ALL, LOWEST, UNLIMITED, Goal
from duckhui.mining.jit import Array, helper
from duckhui.mining.layout import Forest, Scratch, Stack
from duckhui.mining.ranking import Census
from duckhui.mining.sorting import keep_largest, sort_values

# The fate of an item at a node: left out, carried into the children, or moved into the path.
DROP, KEEP, ABSORB = 0, 1, 2

_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Totals(NamedTuple):
    """A node's sums over its suffixes."""

    utility: int
    support: int
    floor: int  # what the path earns where it earns anything
    ceiling: int  # take an item's gain off this, and no itemset without it earns more
    touched: int


@helper
def _with_basket(bound: int, best_case: int) -> int:
    """A bound after one more basket, which an itemset may miss, though it cannot miss them all."""
    return max(bound, max(bound, 0) + best_case)


@helper
def _best_gain(units: Array, suffix: Any, room: int, largest: Array) -> tuple[int, int]:
    """The most that `room` more items add in one suffix, and the least of them if room is short."""
    gain = 0
    if suffix.stop - suffix.live <= room:
        for entry in range(suffix.live, suffix.stop):
            gain += max(units[entry], 0)
        return gain, 0
    count = 0
    for entry in range(suffix.live, suffix.stop):
        count, growth = keep_largest(largest, count, room, units[entry])
        gain += growth
    return gain, largest[count - 1] if 0 < count == room else 0


@helper
def _forced_loss(units: Array, suffix: Any, needed: int, losses: Array) -> int:
    """The least that `needed` more items lose in one suffix, when too few of its items earn."""
    count = 0
    for entry in range(suffix.live, suffix.stop):
        losses[count] = -units[entry]
        count += units[entry] < 0
    forced = min(count, needed - (suffix.stop - suffix.live - count))
    loss = 0
    if forced > 0:
        sort_values(losses, count)
        for index in range(forced):
            loss += losses[index]
    return loss


@helper
def tally_items(source: Forest, branch: Any, length: int, goal: Goal, scratch: Scratch) -> Totals:
    """Sum each item's support, and a bound on any itemset below this node that holds it."""
    items, units, suffixes = source
    room = goal.max_length - length
    utility = support = floor = ceiling = touched = 0
    for index in range(branch.first, branch.stop):
        suffix = suffixes[index]
        weight, path_utility = suffix.weight, suffix.path_utility
        utility += path_utility
        support += weight
        if room == 0 and goal.kind == ALL:
            continue
        gain, weakest = _best_gain(units, suffix, room, scratch.values)
        floor += max(path_utility, 0)
        ceiling += max(path_utility, 0) + gain + weakest
        best_case = path_utility + gain
        if goal.min_utility <= 0 and goal.min_length > length + 1:
            best_case -= _forced_loss(units, suffix, goal.min_length - length - 1, scratch.values)
        if goal.kind != ALL:
            weakest = LOWEST  # An item bears witness without joining, whatever it is worth.
        for entry in range(suffix.first, suffix.stop):
            item, worth = items[entry], units[entry]
            tally = scratch.tallies[item]
            scratch.touched[touched] = item
            touched += tally.support == 0
            tally.support += weight
            tally.gain += max(worth, 0)
            # An item outside the best few takes the place of the weakest of them.
            tally.bound = _with_basket(tally.bound, best_case + min(worth - weakest, 0))
    return Totals(utility, support, floor, ceiling if room > 0 else UNLIMITED, touched)


@helper
def judge_items(
    census: Census, goal: Goal, pivot: int, totals: Totals, scratch: Scratch, path: Array,
    length: int, commonest: int,
) -> tuple[int, int]:  # fmt: skip
    """Settle each item's fate.

    Returns the path's new length and how many items may extend it, or -1 for a node whose
    itemsets are all outdone by those of another.
    """
    affinity = max(goal.min_all_confidence, goal.min_bond)  # Bond is at most all-confidence.
    extensions = 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        scratch.fates[item] = DROP
        if item == pivot:
            continue
        facts = census.items[item]
        if tally.support == totals.support:
            if item < pivot and facts.closes:
                return length, -1
            indispensable = totals.ceiling - tally.gain < goal.min_utility
            if item > pivot and (indispensable or facts.closes or facts.required):
                scratch.fates[item] = ABSORB
                path[length] = item
                length += 1
                continue
        if tally.bound < goal.min_utility or tally.support < goal.min_support:
            continue
        if item < pivot:
            scratch.fates[item] = KEEP if facts.closes else DROP
        elif affinity == 0 or tally.support / max(commonest, facts.support) >= affinity:
            scratch.fates[item] = KEEP
            extensions += 1
        elif facts.closes:
            scratch.fates[item] = KEEP  # It may yet close an itemset, which must then fail.
    return length, extensions


@helper
def rest_tallies(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        tally = scratch.tallies[scratch.touched[index]]
        tally.bound, tally.gain, tally.support = LOWEST, 0, 0


@helper
def merge_suffixes(
    source: Forest, branch: Any, shortest: int, scratch: Scratch, target: Forest, top: int
) -> tuple[int, int, int]:
    """Copy the kept entries above `top`, as one row for each distinct list of live items.

    Returns the utility of the path with its absorbed items, the number of rows and the new top.
    """
    items, units, suffixes = source
    slots = 2
    while slots < 2 * (branch.stop - branch.first):
        slots *= 2
    for slot in range(slots):
        scratch.table[slot] = 0
    utility = row_count = 0
    for index in range(branch.first, branch.stop):
        suffix = suffixes[index]
        live = top
        for entry in range(suffix.first, suffix.live):
            target.items[live], target.units[live] = items[entry], 0
            live += scratch.fates[items[entry]] == KEEP
        stop, path_utility = live, suffix.path_utility
        for entry in range(suffix.live, suffix.stop):
            item, worth = items[entry], units[entry]
            fate = scratch.fates[item]
            target.items[stop], target.units[stop] = item, worth
            stop += fate & KEEP
            path_utility += worth * (fate // ABSORB)
        utility += path_utility
        if stop - live < shortest:
            continue
        row = scratch.rows[row_count]
        row.first, row.live, row.stop = top, live, stop
        row.path_utility, row.weight = path_utility, suffix.weight
        slot = _find_slot(target.items, row, scratch, slots)
        if scratch.table[slot] == 0:
            row_count += 1
            scratch.table[slot] = row_count
            top = stop
        else:
            _merge_row(target, row, scratch.rows[scratch.table[slot] - 1])
    return utility, row_count, top


@helper
def _find_slot(items: Array, row: Any, scratch: Scratch, slots: int) -> int:
    """The slot of the row with the same live items, or else a free one."""
    code = _HASH_FACTOR
    for entry in range(row.live, row.stop):
        code = (code + items[entry]) * _HASH_FACTOR
    slot: Any = np.int64(code >> np.uint64(32)) & (slots - 1)
    length = row.stop - row.live
    while scratch.table[slot] != 0:
        other = scratch.rows[scratch.table[slot] - 1]
        if other.stop - other.live == length:
            differences = 0
            for offset in range(length):
                differences |= items[row.live + offset] != items[other.live + offset]
            if differences == 0:
                break
        slot = (slot + 1) & (slots - 1)
    return slot  # type: ignore[no-any-return]


@helper
def _merge_row(forest: Forest, row: Any, twin: Any) -> None:
    twin.path_utility += row.path_utility
    twin.weight += row.weight
    for offset in range(row.stop - row.live):
        forest.units[twin.live + offset] += forest.units[row.live + offset]
    # A witness must be in every basket of the row, so intersect the two sorted lists.
    first, theirs = np.int64(twin.live), np.int64(row.live) - 1
    for entry in range(first - 1, np.int64(twin.first) - 1, -1):
        witness = forest.items[entry]
        while theirs >= row.first and forest.items[theirs] > witness:
            theirs -= 1
        if theirs >= row.first and forest.items[theirs] == witness:
            first -= 1
            forest.items[first] = witness
    twin.first = first


@helper
def bound_children(forest: Forest, row_count: int, room: int, scratch: Scratch) -> int:
    """Bound each child by its own item and those after it. Returns the number of items touched.

    Here a tally's `support` counts rows and its `gain` their volume.
    """
    touched = 0
    for index in range(row_count):
        row = scratch.rows[index]
        best_case, count = row.path_utility, 0
        live, stop = np.int64(row.live), np.int64(row.stop)
        volume = stop - row.first + 1
        for back in range(stop - live):
            entry = np.uint64(stop - 1 - back)
            item, worth = forest.items[entry], forest.units[entry]
            tally = scratch.tallies[item]
            scratch.touched[touched] = item
            touched += tally.support == 0
            tally.support += 1
            tally.gain += volume
            tally.bound = _with_basket(tally.bound, best_case + worth)
            if stop - live <= room:
                best_case += max(worth, 0)
            else:
                count, growth = keep_largest(scratch.values, count, room - 1, worth)
                best_case += growth
    return touched


@helper
def push_children(
    stack: Stack, frame: Any, row_count: int, touched: int, goal: Goal, scratch: Scratch
) -> None:
    """Add a branch to the frame for each child whose bound holds, and hand it its suffixes."""
    for index in range(touched - 1, -1, -1):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        scratch.fates[item] = DROP
        if tally.bound >= goal.min_utility:
            scratch.fates[item] = KEEP
            branch = stack.branches[frame.branch_top]
            branch.item, branch.bound, branch.volume = item, tally.bound, tally.gain
            branch.first = tally.slot = frame.suffix_top
            branch.stop = frame.suffix_top + tally.support
            frame.suffix_top += tally.support
            frame.branch_top += 1
    if frame.branch_top == frame.next_branch:
        return
    items, units, suffixes = stack.forest
    for index in range(row_count):
        row = scratch.rows[index]
        for entry in range(row.live, row.stop):
            if scratch.fates[items[entry]] == KEEP:
                tally = scratch.tallies[items[entry]]
                suffix = suffixes[tally.slot]
                tally.slot += 1
                suffix.path_utility, suffix.weight = row.path_utility + units[entry], row.weight
                suffix.live, suffix.stop = entry + 1, row.stop
                suffix.first = suffix.live if goal.kind == ALL else row.first
