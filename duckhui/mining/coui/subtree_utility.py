"""The last step at a node: bounding its children, and handing each its transactions."""

from typing import Any

from duckhui.mining.constraints import ALL, Constraints
from duckhui.mining.coui.database import ProjectedDatabase, Scratch, Stack
from duckhui.mining.coui.local_utility import with_basket
from duckhui.mining.helpers import helper, signed, unsigned
from duckhui.mining.jit import prefetch
from duckhui.mining.sorting import keep_largest

_NO_SLOT = 2**32 - 1  # of an item that is no child


@helper
def bound(database: ProjectedDatabase, row_count: int, room: int, scratch: Scratch) -> int:
    """Bound each child by its own item and those after it. Returns the number of items touched.

    Here a tally's `support` counts rows and its `remaining` their volume.
    """
    touched = 0
    for index in range(row_count):
        row = scratch.rows[index]
        best_case, count = row.prefix_utility, 0
        live, stop = signed(row.live), signed(row.stop)
        volume = stop - row.first + 1
        for back in range(stop - live):
            entry = unsigned(stop - 1 - back)
            item, worth = database.items[entry], database.units[entry]
            tally = scratch.tallies[item]
            is_new = tally.support == 0
            scratch.touched[unsigned(touched)] = item
            touched += is_new
            tally.support += 1
            tally.remaining += volume
            tally.bound = with_basket(tally.bound, best_case + worth, is_new)
            if stop - live <= room:
                best_case += max(worth, 0)
            else:
                count, growth = keep_largest(scratch.values, count, room - 1, worth)
                best_case += growth
    return touched


@helper
def push(
    stack: Stack,
    frame: Any,
    row_count: int,
    touched: int,
    constraints: Constraints,
    scratch: Scratch,
) -> None:
    """Add a branch to the frame for each child whose bound holds, and hand it its transactions."""
    for index in range(touched - 1, -1, -1):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        tally.slot = _NO_SLOT
        if tally.bound >= constraints.min_utility:
            branch = stack.branches[frame.branch_top]
            branch.item, branch.bound, branch.volume = item, tally.bound, tally.remaining
            branch.first = tally.slot = frame.transaction_top
            branch.stop = frame.transaction_top + tally.support
            frame.transaction_top += tally.support
            frame.branch_top += 1
    if frame.branch_top > frame.next_branch:
        for first in range(0, row_count, len(scratch.cursors)):
            stop = min(first + len(scratch.cursors), row_count)
            _deal_transactions(stack.database, first, stop, constraints.kind != ALL, scratch)


@helper
def _deal_transactions(
    database: ProjectedDatabase, first: int, stop: int, witnesses: bool, scratch: Scratch
) -> None:
    """Read these rows from their ends, all in step.

    So each child gets its transactions in order of length, and the processor foresees where the loop
    over each one ends. That saves about a third of the cost of tallying a short one.
    """
    items, units, transactions = database
    cursors, count = scratch.cursors, stop - first
    for index in range(count):
        cursor = cursors[index]
        cursor.row, cursor.remaining = first + index, 0
        cursor.entry = scratch.rows[cursor.row].stop - 1
    while count > 0:
        unfinished = 0
        for index in range(count):
            number, entry, remaining = (
                cursors[index].row,
                cursors[index].entry,
                cursors[index].remaining,
            )
            row, worth, tally = scratch.rows[number], units[entry], scratch.tallies[items[entry]]
            if tally.slot != _NO_SLOT:
                transaction = transactions[tally.slot]
                prefetch(transactions, tally.slot + 3)
                tally.slot += 1
                transaction.prefix_utility, transaction.remaining = (
                    row.prefix_utility + worth,
                    remaining,
                )
                transaction.live, transaction.stop, transaction.weight = (
                    entry + 1,
                    row.stop,
                    row.weight,
                )
                transaction.first = row.first if witnesses else entry + 1
            cursor = cursors[unsigned(unfinished)]
            cursor.row, cursor.entry, cursor.remaining = (
                number,
                entry - 1,
                remaining + max(worth, 0),
            )
            unfinished += entry > row.live
        count = unfinished
