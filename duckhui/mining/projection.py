"""Building a node's children from the items it keeps: the second half of its expansion."""

from typing import Any

import numpy as np

from duckhui.mining.goal import ALL, Goal
from duckhui.mining.jit import MIXER, Array, helper, scatter, unsigned
from duckhui.mining.layout import Forest, Scratch, Stack
from duckhui.mining.node import ABSORB, DROP, KEEP, with_basket
from duckhui.mining.sorting import keep_largest


@helper
def _assign_keys(scratch: Scratch, touched: int) -> bool:
    """Give each kept item a key. A row's code is the sum of its items' keys.

    The first 64 get a bit each. Returns whether that was all, so that equal codes mean equal rows.
    """
    kept = 0
    for index in range(touched):
        item = scratch.touched[index]
        key = np.uint64(0)
        if scratch.fates[item] == KEEP:
            key = np.uint64(1) << np.uint64(kept & 63)
            if kept >= 64:
                key = np.uint64(kept) * MIXER
                key = (key ^ key >> np.uint64(29)) * MIXER
            kept += 1
        scratch.keys[item] = key
    return kept <= 64


@helper
def merge_suffixes(
    source: Forest, branch: Any, touched: int, shortest: int, scratch: Scratch, target: Forest,
    top: int,
) -> tuple[int, int, int]:  # fmt: skip
    """Copy the kept entries above `top`, as one row for each distinct list of live items.

    Returns the utility of the path with its absorbed items, the number of rows and the new top.
    """
    items, units, suffixes = source
    codes_are_exact = _assign_keys(scratch, touched)
    bits = 1
    while 1 << bits < 2 * (branch.stop - branch.first):
        bits += 1
    for slot in range(1 << bits):
        scratch.table[slot] = 0
    utility = row_count = 0
    for index in range(branch.first, branch.stop):
        suffix = suffixes[index]
        live = top
        for entry in range(suffix.first, suffix.live):
            target.items[live], target.units[live] = items[entry], 0
            live += scratch.fates[items[entry]] == KEEP
        stop, path_utility, code = live, suffix.path_utility, np.uint64(0)
        for entry in range(suffix.live, suffix.stop):
            item, worth = items[entry], units[entry]
            fate = scratch.fates[item]
            # Always written, and kept by moving on: a branch here would often be mispredicted.
            target.items[unsigned(stop)], target.units[unsigned(stop)] = item, worth
            stop += fate & KEEP
            path_utility += worth if fate == ABSORB else 0
            code += scratch.keys[item]
        utility += path_utility
        if stop - live < shortest:
            continue
        row = scratch.rows[unsigned(row_count)]
        row.first, row.live, row.stop = top, live, stop
        row.path_utility, row.weight, row.code = path_utility, suffix.weight, code
        slot = _find_slot(target.items, row, scratch, bits, codes_are_exact)
        if scratch.table[slot] == 0:
            row_count += 1
            scratch.table[slot] = row_count
            top = stop
        else:
            _merge_row(target, row, scratch.rows[unsigned(scratch.table[slot] - 1)])
    return utility, row_count, top


@helper
def _find_slot(items: Array, row: Any, scratch: Scratch, bits: int, codes_are_exact: bool) -> int:
    """The slot of the row with the same live items, or else a free one."""
    slot = scatter(row.code, bits)
    while scratch.table[slot] != 0:
        other = scratch.rows[unsigned(scratch.table[slot] - 1)]
        if other.code == row.code and (codes_are_exact or _same_items(items, row, other)):
            break
        slot = unsigned((slot + 1) & ((1 << bits) - 1))
    return slot


@helper
def _same_items(items: Array, row: Any, other: Any) -> bool:
    if row.stop - row.live != other.stop - other.live:
        return False
    differences = 0
    for offset in range(row.stop - row.live):
        differences |= items[row.live + offset] != items[other.live + offset]
    return differences == 0


@helper
def _merge_row(forest: Forest, row: Any, twin: Any) -> None:
    twin.path_utility += row.path_utility
    twin.weight += row.weight
    source, target = row.live, twin.live
    for offset in range(row.stop - source):
        forest.units[target + offset] += forest.units[source + offset]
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
            entry = unsigned(stop - 1 - back)
            item, worth = forest.items[entry], forest.units[entry]
            tally = scratch.tallies[item]
            is_new = tally.support == 0
            scratch.touched[unsigned(touched)] = item
            touched += is_new
            tally.support += 1
            tally.gain += volume
            tally.bound = with_basket(tally.bound, best_case + worth, is_new)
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
        first, live, stop = row.first, np.int64(row.live), np.int64(row.stop)
        path_utility, weight, gain = row.path_utility, row.weight, 0
        for back in range(stop - live):
            entry = unsigned(stop - 1 - back)
            item, worth = items[entry], units[entry]
            if scratch.fates[item] == KEEP:
                tally = scratch.tallies[item]
                suffix = suffixes[tally.slot]
                tally.slot += 1
                suffix.path_utility, suffix.gain, suffix.weight = path_utility + worth, gain, weight
                suffix.live, suffix.stop = entry + 1, stop
                suffix.first = entry + 1 if goal.kind == ALL else first
            gain += max(worth, 0)
