"""The first step at a node: each item's support, and a bound on the itemsets below that hold it."""

from typing import Any, NamedTuple

from duckhui.mining.constraints import ALL, LOWEST, UNLIMITED, Constraints
from duckhui.mining.coui.database import ProjectedDatabase, Scratch
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.helpers import Array, helper, signed, unsigned
from duckhui.mining.jit import prefetch
from duckhui.mining.sorting import keep_largest, sort_values

_LOOKAHEAD = 6  # transactions
_CROWD = 32  # transactions


class Totals(NamedTuple):
    """A node's sums over its transactions."""

    utility: int
    support: int
    floor: int  # what the prefix earns where it earns anything
    ceiling: int  # take an item's remaining off this, and no itemset without it earns more
    touched: int  # items at the start of `Scratch.touched` that are worth judging


@helper
def with_basket(bound: int, best_case: int, is_first: bool) -> int:
    """A bound after one more basket, which an itemset may miss, though it cannot miss them all."""
    return best_case if is_first else max(bound, max(bound, 0) + best_case)


@helper
def _best_remaining(units: Array, transaction: Any, room: int, largest: Array) -> tuple[int, int]:
    """The most that `room` more items add in one transaction, and the least of them if room is short."""
    if signed(transaction.stop - transaction.live) <= room:
        return transaction.remaining, 0
    remaining = count = 0
    for entry in range(transaction.live, transaction.stop):
        count, growth = keep_largest(largest, count, room, units[entry])
        remaining += growth
    return remaining, largest[count - 1] if 0 < count == room else 0


@helper
def _forced_loss(units: Array, transaction: Any, needed: int, losses: Array) -> int:
    """The least that `needed` more items lose in one transaction, when too few of its items earn."""
    count = 0
    for entry in range(transaction.live, transaction.stop):
        losses[count] = -units[entry]
        count += units[entry] < 0
    forced = min(count, needed - (transaction.stop - transaction.live - count))
    loss = 0
    if forced > 0:
        sort_values(losses, count)
        for index in range(forced):
            loss += losses[index]
    return loss


@helper
def look_ahead(source: ProjectedDatabase, index: int, last: int, with_units: bool) -> None:
    """Start loading a later transaction, since a node's transactions lie scattered in memory."""
    prefetch(source.transactions, index + 3 * _LOOKAHEAD)
    ahead = source.transactions[unsigned(min(index + _LOOKAHEAD, last))]
    prefetch(source.items, ahead.live)
    prefetch(source.items, ahead.stop)
    if with_units:
        prefetch(source.units, ahead.live)
        prefetch(source.units, ahead.live + 8)
        prefetch(source.units, ahead.stop)


@helper
def is_crowded(
    statistics: ItemStatistics, branch: Any, length: int, constraints: Constraints
) -> bool:
    """Has the node so many more entries than items that `skim` serves it better?"""
    items = len(statistics.items) - (branch.item if constraints.kind == ALL else 0)
    is_large = branch.stop >= branch.first + _CROWD and branch.volume > items
    return (
        is_large
        and constraints.min_utility > 0
        and constraints.max_length - length >= statistics.longest
    )


@helper
def skim(
    source: ProjectedDatabase, branch: Any, constraints: Constraints, scratch: Scratch
) -> Totals:
    """As `take`, at half the cost. It sums no gains, which seldom settle a large node."""
    items, _, transactions = source
    utility = support = touched = 0
    last = signed(branch.stop) - 1
    for index in range(branch.first, branch.stop):
        transaction = transactions[index]
        look_ahead(source, index, last, False)
        weight, best_case = (
            transaction.weight,
            max(transaction.prefix_utility + transaction.remaining, 0),
        )
        utility += transaction.prefix_utility
        support += weight
        for entry in range(transaction.first, transaction.stop):
            tally = scratch.tallies[items[entry]]
            tally.support += weight
            tally.bound += best_case
    for item in range(branch.item + 1 if constraints.kind == ALL else 0, len(scratch.tallies)):
        scratch.touched[unsigned(touched)] = item
        touched += scratch.tallies[unsigned(item)].support > 0
    return Totals(
        utility, support, 0, UNLIMITED, _drop_unpromising(constraints, support, touched, scratch)
    )


@helper
def take(
    source: ProjectedDatabase, branch: Any, length: int, constraints: Constraints, scratch: Scratch
) -> Totals:
    """Sum each item's support, and a bound on any itemset below this node that holds it."""
    items, units, transactions = source
    room, last = constraints.max_length - length, signed(branch.stop) - 1
    utility = support = floor = ceiling = touched = 0
    for index in range(branch.first, branch.stop):
        transaction = transactions[index]
        weight, prefix_utility = transaction.weight, transaction.prefix_utility
        utility += prefix_utility
        support += weight
        if room == 0 and constraints.kind == ALL:
            continue
        look_ahead(source, index, last, True)
        remaining, weakest = _best_remaining(units, transaction, room, scratch.values)
        floor += max(prefix_utility, 0)
        ceiling += max(prefix_utility, 0) + remaining + weakest
        best_case = prefix_utility + remaining
        if constraints.min_utility <= 0 and constraints.min_length > length + 1:
            best_case -= _forced_loss(
                units, transaction, constraints.min_length - length - 1, scratch.values
            )
        if constraints.kind != ALL:
            weakest = LOWEST  # An item bears witness without joining, whatever it is worth.
        # In the common case, every item of the transaction gets the same bound, and no bound is negative.
        alike = constraints.min_utility > 0 and weakest <= 0
        least = 0 if constraints.min_utility > 0 else LOWEST
        for entry in range(transaction.first, transaction.stop):
            item, worth = items[entry], units[entry]
            tally = scratch.tallies[item]
            is_new = tally.support == 0
            scratch.touched[unsigned(touched)] = item
            touched += is_new
            tally.support += weight
            tally.remaining += max(worth, 0)
            if alike:
                tally.bound += max(best_case, 0)
            else:  # An item outside the best few takes the place of the weakest of them.
                own_case = max(best_case + min(worth - weakest, 0), least)
                tally.bound = with_basket(tally.bound, own_case, is_new)
    promising = _drop_unpromising(constraints, support, touched, scratch)
    return Totals(utility, support, floor, ceiling if room > 0 else UNLIMITED, promising)


@helper
def _drop_unpromising(
    constraints: Constraints, support: int, touched: int, scratch: Scratch
) -> int:
    """Leave only the items that are worth judging in `touched`. Returns how many they are."""
    promising = 0
    for index in range(touched):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        if tally.bound >= constraints.min_utility or tally.support == support:
            scratch.touched[unsigned(promising)] = item
            promising += 1
        else:
            tally.bound, tally.remaining, tally.support = 0, 0, 0
    return promising


@helper
def rest(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        tally = scratch.tallies[scratch.touched[index]]
        tally.bound, tally.remaining, tally.support = 0, 0, 0
