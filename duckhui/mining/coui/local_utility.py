"""The first step at a node: each item's support, and its local utility, which bounds every itemset
below the node that holds it."""

from typing import Any, NamedTuple

from duckhui.mining.constraints import ALL, LOWEST, UNLIMITED, Constraints
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.workspace import Scratch
from duckhui.mining.helpers import Array, helper, signed, unsigned
from duckhui.mining.jit import prefetch
from duckhui.mining.sorting import keep_largest

_LOOKAHEAD = 6  # transactions


class Node(NamedTuple):
    """Transactions [first, stop) of a database, and how they are to be read."""

    first: int
    stop: int
    length: int  # of the prefix
    has_witnesses: bool


class Totals(NamedTuple):
    """A node's sums over its transactions."""

    utility: int
    support: int
    floor: int  # what the prefix earns where it earns anything
    ceiling: int  # take an item's gains off this, and no itemset without it earns more
    touched: int  # items at the start of `Scratch.touched` that are worth judging


@helper
def with_basket(bound: int, best_case: int, is_first: bool) -> int:
    """A bound after one more basket, which an itemset may miss, though it cannot miss them all."""
    return best_case if is_first else max(bound, max(bound, 0) + best_case)


@helper
def _best_gain(units: Array, transaction: Any, room: int, largest: Array) -> tuple[int, int]:
    """The most that `room` more items add here, and the least of them if room is short."""
    if signed(transaction.stop - transaction.live) <= room:
        return transaction.remaining_utility, 0
    gain = count = 0
    for entry in range(transaction.live, transaction.stop):
        count, growth = keep_largest(largest, count, room, units[entry])
        gain += growth
    return gain, largest[count - 1] if 0 < count == room else 0


@helper
def _forced_loss(units: Array, transaction: Any, needed: int, largest: Array) -> int:
    """The least that `needed` more items lose here, when too few of the items earn."""
    losing = loss = 0
    for entry in range(transaction.live, transaction.stop):
        losing += units[entry] < 0
        loss -= min(units[entry], 0)
    avoidable = min(signed(transaction.stop - transaction.live) - needed, losing)
    count = 0
    for entry in range(transaction.live, transaction.stop if avoidable < losing else 0):
        count, growth = keep_largest(largest, count, avoidable, -units[entry])
        loss -= growth
    return loss if avoidable < losing else 0


@helper
def look_ahead(source: ProjectedDatabase, index: int, last: int, with_units: bool) -> None:
    """Start loading a later transaction, since those of a node lie scattered in memory."""
    prefetch(source.transactions, index + 3 * _LOOKAHEAD)
    ahead = source.transactions[unsigned(min(index + _LOOKAHEAD, last))]
    prefetch(source.items, ahead.live)
    prefetch(source.items, ahead.stop)
    if with_units:
        prefetch(source.units, ahead.live)
        prefetch(source.units, ahead.live + 8)
        prefetch(source.units, ahead.stop)


@helper
def skim(
    source: ProjectedDatabase, node: Node, lowest: int, state: Any, scratch: Scratch
) -> Totals:
    """As `take` at half the cost, for a node with far more entries than items from `lowest` on.

    It sums no gains, which seldom settle a large node. It needs a threshold above zero, room for
    any length and no witnesses.
    """
    items, _, transactions = source
    utility = support = touched = 0
    for index in range(node.first, node.stop):
        own = transactions[unsigned(index)]
        look_ahead(source, index, node.stop - 1, False)
        weight, best_case = own.weight, max(own.prefix_utility + own.remaining_utility, 0)
        utility += own.prefix_utility
        support += weight
        for entry in range(own.live, own.stop):
            local = scratch.local[items[entry]]
            local.support += weight
            local.bound += best_case
    for item in range(lowest, state.item_count):
        scratch.touched[unsigned(touched)] = item
        touched += scratch.local[unsigned(item)].support > 0
    return Totals(utility, support, 0, UNLIMITED, touched)


@helper
def take(
    source: ProjectedDatabase, node: Node, constraints: Constraints, state: Any, scratch: Scratch
) -> Totals:
    """A witness gets the same bound. In place of gains, it gets the least that it earns."""
    items, units, transactions = source
    room, is_positive = constraints.max_length - node.length, state.min_utility > 0
    utility = support = floor = ceiling = touched = 0
    for index in range(node.first, node.stop):
        own = transactions[unsigned(index)]
        weight, prefix_utility = own.weight, own.prefix_utility
        utility += prefix_utility
        support += weight
        if room == 0 and constraints.kind == ALL:
            continue
        look_ahead(source, index, node.stop - 1, True)
        gain, weakest = _best_gain(units, own, room, scratch.values)
        floor += max(prefix_utility, 0)
        ceiling += max(prefix_utility, 0) + gain + weakest
        best_case = prefix_utility + gain
        if not is_positive and constraints.min_length > node.length + 1:
            needed = constraints.min_length - node.length - 1
            best_case -= _forced_loss(units, own, needed, scratch.values)
        if constraints.kind != ALL:
            weakest = LOWEST  # An item bears witness without joining, whatever it is worth.
        for entry in range(own.first if node.has_witnesses else own.live, own.live):
            local = scratch.local[items[entry]]
            is_new = local.support == 0
            scratch.touched[unsigned(touched)] = items[entry]
            touched += is_new
            local.support += weight
            local.bound += max(best_case, 0)
            local.gains = units[entry] if is_new else min(local.gains, units[entry])
            local.is_witness = 1
        # In the common case, every item here gets the same bound, and no bound is negative.
        alike = is_positive and weakest <= 0
        least = 0 if is_positive else LOWEST
        for entry in range(own.live, own.stop):
            item, worth = items[entry], units[entry]
            local = scratch.local[item]
            is_new = local.support == 0
            scratch.touched[unsigned(touched)] = item
            touched += is_new
            local.support += weight
            local.gains += max(worth, 0)
            if alike:
                local.bound += max(best_case, 0)
            else:  # An item outside the best few takes the place of the weakest of them.
                own_case = max(best_case + min(worth - weakest, 0), least)
                local.bound = with_basket(local.bound, own_case, is_new)
    return Totals(utility, support, floor, ceiling if room > 0 else UNLIMITED, touched)


@helper
def keep_promising(totals: Totals, min_utility: int, scratch: Scratch) -> Totals:
    """Leave only the items that are worth judging in `touched`."""
    promising = 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        local = scratch.local[item]
        if local.bound >= min_utility or local.support == totals.support:
            scratch.touched[unsigned(promising)] = item
            promising += 1
        else:
            local.bound, local.gains, local.support, local.is_witness = 0, 0, 0, 0
    return Totals(totals.utility, totals.support, totals.floor, totals.ceiling, promising)


@helper
def rest(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        local = scratch.local[scratch.touched[index]]
        local.bound, local.gains, local.support, local.is_witness = 0, 0, 0, 0
