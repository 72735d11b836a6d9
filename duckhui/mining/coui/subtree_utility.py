"""The last step at a node: bounding each child by its subtree utility, which counts its own item and
those after it, and handing it its transactions."""

from typing import Any

from duckhui.mining.constraints import LOWEST
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import with_basket
from duckhui.mining.coui.workspace import Scratch
from duckhui.mining.helpers import Array, helper, signed, unsigned
from duckhui.mining.jit import prefetch
from duckhui.mining.sorting import keep_largest

_NO_SLOT = 2**32 - 1  # of an item that is no child


@helper
def bound(
    database: ProjectedDatabase, row_count: int, options: int, room: int, scratch: Scratch
) -> None:
    """The last `options` entries of each row are no children. Its remaining utility gets theirs."""
    items, units, _ = database
    for index in range(row_count):
        row = scratch.rows[index]
        best_case, count = row.prefix_utility, 0
        live, stop = signed(row.live), signed(row.stop)
        volume = stop - row.first + 1
        row.remaining_utility = 0
        for back in range(stop - live):
            entry = unsigned(stop - 1 - back)
            worth = units[entry]
            if back < options:
                row.remaining_utility += max(worth, 0)
            else:
                child = scratch.subtree[items[entry]]
                child.bound = with_basket(child.bound, best_case + worth, child.rows == 0)
                child.rows += 1
                child.volume += volume
            if stop - live <= room:
                best_case += max(worth, 0)
            else:
                count, growth = keep_largest(scratch.values, count, room - 1, worth)
                best_case += growth


@helper
def bound_by_score(count: int, min_utility: int, scratch: Scratch) -> None:
    """For a measure other than total utility, whose bounds are in `Scratch.sums`."""
    for index in range(count):
        item = scratch.pairs[index].value
        child = scratch.subtree[item]
        child.bound = scratch.sums[item].score if child.bound >= min_utility else LOWEST


@helper
def push(branches: Array, frame: Any, count: int, min_score: int, scratch: Scratch) -> bool:
    """Add a branch for each of the first `count` of `Scratch.pairs` whose bound holds.

    Returns whether there is any. A frame that is in order also gets an empty one for the others.
    """
    first_transaction = frame.transaction_top
    for index in range(count):
        item = scratch.pairs[index].value
        child, branch = scratch.subtree[item], branches[frame.branch_top]
        is_child = child.rows > 0 and child.bound >= min_score
        child.slot = frame.transaction_top if is_child else _NO_SLOT
        branch.item, branch.bound, branch.volume = item, child.bound, child.volume
        branch.first = frame.transaction_top
        frame.transaction_top += child.rows * is_child
        branch.stop = frame.transaction_top
        frame.branch_top += is_child or (frame.is_in_order and child.rows > 0)
    return bool(frame.transaction_top > first_transaction)


@helper
def deal(database: ProjectedDatabase, row_count: int, options: int, scratch: Scratch) -> None:
    """Read the rows from their ends, many in step.

    So each child gets its transactions in order of length, and the processor foresees where the
    loop over each one ends. That saves about a third of the cost of reading a short one.
    """
    items, units, transactions = database
    cursors = scratch.cursors
    for first in range(0, row_count, len(cursors)):
        count = min(len(cursors), row_count - first)
        for index in range(count):
            cursor, row = cursors[index], scratch.rows[first + index]
            cursor.row, cursor.remaining_utility = first + index, row.remaining_utility
            cursor.entry = row.stop - 1 - options
        while count > 0:
            unfinished = 0
            for index in range(count):
                cursor = cursors[index]
                number, entry, remaining = cursor.row, cursor.entry, cursor.remaining_utility
                row, worth, child = (
                    scratch.rows[number],
                    units[entry],
                    scratch.subtree[items[entry]],
                )
                if child.slot != _NO_SLOT:
                    own = transactions[child.slot]
                    prefetch(transactions, child.slot + 3)
                    child.slot += 1
                    own.prefix_utility = row.prefix_utility + worth
                    own.remaining_utility, own.weight = remaining, row.weight
                    own.first, own.live, own.stop = row.first, entry + 1, row.stop
                cursor = cursors[unsigned(unfinished)]
                cursor.row, cursor.entry = number, entry - 1
                cursor.remaining_utility = remaining + max(worth, 0)
                unfinished += entry > row.live
            count = unfinished


@helper
def rest(scratch: Scratch, count: int) -> None:
    for index in range(count):
        child = scratch.subtree[scratch.pairs[index].value]
        child.bound, child.volume, child.rows, child.slot = 0, 0, 0, 0
