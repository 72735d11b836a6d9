"""The third step at a node: copying the items that it keeps, and merging rows that become equal."""

from typing import Any

import numpy as np

from duckhui.mining.coui.actions import ABSORB, KEEP
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import Node, look_ahead
from duckhui.mining.coui.workspace import Scratch
from duckhui.mining.helpers import MIXER, Array, helper, scatter, signed, unsigned
from duckhui.mining.sorting import sort_pairs

_KEY_BITS = 62  # above the two of an action
_END = 2**32 - 1  # of a list of occurrences


@helper
def _assign_keys(scratch: Scratch, kept: int) -> None:
    """Put a key above each live item's action. A row's code is its items' actions, xored.

    The first 62 get a bit each. If that is all, equal codes mean equal rows.
    """
    for index in range(kept):
        key = np.uint64(1) << np.uint64(index & 63)
        if index >= _KEY_BITS:
            key = np.uint64(index) * MIXER
            key = (key ^ key >> np.uint64(29)) * MIXER
        scratch.actions[scratch.pairs[index].value] |= key << np.uint64(64 - _KEY_BITS)


@helper
def merge_transactions(
    source: ProjectedDatabase, node: Node, kept: int, shortest: int, scratch: Scratch,
    target: ProjectedDatabase, top: int,
) -> tuple[int, int, int]:  # fmt: skip
    """Copy the kept entries above `top`, as one row for each distinct list of live items.

    Returns the utility of the prefix with its absorbed items, the number of rows and the new top.
    """
    items, units, transactions = source
    _assign_keys(scratch, kept)
    bits = 1
    while 1 << bits < 2 * (node.stop - node.first):
        bits += 1
    for slot in range(1 << bits):
        scratch.table[slot] = 0
    utility = row_count = 0
    for index in range(node.first, node.stop):
        own = transactions[unsigned(index)]
        look_ahead(source, index, node.stop - 1, True)
        live = top
        # Always written, and kept by moving on: a branch here would often be mispredicted.
        for entry in range(own.first if node.has_witnesses else own.live, own.live):
            item = items[entry]
            target.items[unsigned(live)], target.units[unsigned(live)] = item, units[entry]
            live += signed(scratch.actions[item] & KEEP)
        stop, prefix_utility, code = live, own.prefix_utility, np.uint64(0)
        for entry in range(own.live, own.stop):
            item, worth = items[entry], units[entry]
            action = scratch.actions[item]
            target.items[unsigned(stop)], target.units[unsigned(stop)] = item, worth
            stop += signed(action & KEEP)
            prefix_utility += worth if action & ABSORB else 0
            code ^= action
        utility += prefix_utility
        if stop - live < shortest:
            continue
        row = scratch.rows[unsigned(row_count)]
        row.first, row.live, row.stop = top, live, stop
        row.prefix_utility, row.weight = prefix_utility, own.weight
        slot = _find_slot(target.items, row, code, scratch, bits, kept <= _KEY_BITS)
        if scratch.table[slot] == 0:
            scratch.codes[unsigned(row_count)] = code
            row_count += 1
            scratch.table[slot] = row_count
            top = stop
        else:
            _merge_row(target, row, scratch.rows[unsigned(scratch.table[slot] - 1)], scratch.marks)
    return utility, row_count, top


@helper
def _find_slot(
    items: Array, row: Any, code: Any, scratch: Scratch, bits: int, codes_are_exact: bool
) -> int:
    """The slot of the row with the same live items, or else a free one."""
    slot = scatter(code, bits)
    while scratch.table[slot] != 0:
        other = unsigned(scratch.table[slot] - 1)
        if scratch.codes[other] == code and (
            codes_are_exact or _same_items(items, row, scratch.rows[other])
        ):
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
def _merge_row(database: ProjectedDatabase, row: Any, twin: Any, marks: Array) -> None:
    items, units, _ = database
    twin.prefix_utility += row.prefix_utility
    twin.weight += row.weight
    source, target = row.live, twin.live
    for offset in range(row.stop - source):
        units[target + offset] += units[source + offset]
    if twin.first == twin.live:
        return
    # A witness must be in every basket of the row.
    for entry in range(row.first, row.live):
        marks[items[entry]] = True
    first = signed(twin.live)
    for entry in range(first - 1, signed(twin.first) - 1, -1):
        item = items[unsigned(entry)]
        items[unsigned(first - 1)], units[unsigned(first - 1)] = item, units[unsigned(entry)]
        first -= marks[item]
    twin.first = first
    for entry in range(row.first, row.live):
        marks[items[entry]] = False


@helper
def reorder(database: ProjectedDatabase, row_count: int, kept: int, scratch: Scratch) -> None:
    """Sort the first `kept` of `Scratch.pairs`, and put every row's live entries in that order."""
    items, units, _ = database
    sort_pairs(scratch.pairs, kept)
    heads, occurrences = scratch.values, scratch.occurrences
    for index in range(kept):
        heads[scratch.pairs[index].value] = _END
    top = 0
    for number in range(row_count):
        row = scratch.rows[number]
        for entry in range(row.live, row.stop):
            own, item = occurrences[unsigned(top)], items[entry]
            own.units, own.row, own.next = units[entry], number, heads[item]
            heads[item] = top
            top += 1
        row.stop = row.live
    for index in range(kept):
        item = unsigned(scratch.pairs[index].value)
        place = unsigned(heads[item])
        while place != _END:
            own = occurrences[place]
            row = scratch.rows[own.row]
            items[row.stop], units[row.stop] = item, own.units
            row.stop += 1
            place = own.next
