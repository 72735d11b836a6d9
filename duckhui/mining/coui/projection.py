"""The third step at a node: copying the items it keeps, and merging the rows that become equal."""

from typing import Any

import numpy as np

from duckhui.mining.coui.actions import KEEP, PERFECT
from duckhui.mining.coui.database import ProjectedDatabase, Scratch
from duckhui.mining.coui.local_utility import look_ahead
from duckhui.mining.helpers import MIXER, Array, helper, scatter, signed, unsigned

_KEY_BITS = 62  # above the two of a action


@helper
def _assign_keys(scratch: Scratch, touched: int) -> bool:
    """Put a key above each kept item's action. A row's code is its items' actions, xored.

    The first 62 get a bit each. Returns whether that was all, so that equal codes mean equal rows.
    """
    kept = 0
    for index in range(touched):
        item = scratch.touched[index]
        if scratch.actions[item] == KEEP:
            key = np.uint64(1) << np.uint64(kept & 63)
            if kept >= _KEY_BITS:
                key = np.uint64(kept) * MIXER
                key = (key ^ key >> np.uint64(29)) * MIXER
            scratch.actions[item] |= key << np.uint64(64 - _KEY_BITS)
            kept += 1
    return kept <= _KEY_BITS


@helper
def merge_transactions(
    source: ProjectedDatabase,
    branch: Any,
    touched: int,
    shortest: int,
    scratch: Scratch,
    target: ProjectedDatabase,
    top: int,
) -> tuple[int, int, int]:
    """Copy the kept entries above `top`, as one row for each distinct list of live items.

    Returns the utility of the prefix with its absorbed items, the number of rows and the new top.
    """
    items, units, transactions = source
    codes_are_exact = _assign_keys(scratch, touched)
    bits = 1
    while 1 << bits < 2 * (branch.stop - branch.first):
        bits += 1
    for slot in range(1 << bits):
        scratch.table[slot] = 0
    utility = row_count = 0
    for index in range(branch.first, branch.stop):
        transaction = transactions[index]
        look_ahead(source, index, signed(branch.stop) - 1, True)
        live = top
        for entry in range(transaction.first, transaction.live):
            target.items[live], target.units[live] = items[entry], 0
            live += signed(scratch.actions[items[entry]] & KEEP)
        stop, prefix_utility, code = live, transaction.prefix_utility, np.uint64(0)
        for entry in range(transaction.live, transaction.stop):
            item, worth = items[entry], units[entry]
            action = scratch.actions[item]
            # Always written, and kept by moving on: a branch here would often be mispredicted.
            target.items[unsigned(stop)], target.units[unsigned(stop)] = item, worth
            stop += signed(action & KEEP)
            prefix_utility += worth if action & PERFECT else 0
            code ^= action
        utility += prefix_utility
        if stop - live < shortest:
            continue
        row = scratch.rows[unsigned(row_count)]
        row.first, row.live, row.stop = top, live, stop
        row.prefix_utility, row.weight, row.code = prefix_utility, transaction.weight, code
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
def _merge_row(database: ProjectedDatabase, row: Any, twin: Any) -> None:
    twin.prefix_utility += row.prefix_utility
    twin.weight += row.weight
    source, target = row.live, twin.live
    for offset in range(row.stop - source):
        database.units[target + offset] += database.units[source + offset]
    # A witness must be in every basket of the row, so intersect the two sorted lists.
    first, theirs = signed(twin.live), signed(row.live) - 1
    for entry in range(first - 1, signed(twin.first) - 1, -1):
        witness = database.items[entry]
        while theirs >= row.first and database.items[theirs] > witness:
            theirs -= 1
        if theirs >= row.first and database.items[theirs] == witness:
            first -= 1
            database.items[first] = witness
    twin.first = first
