"""The first step at a node: each item's support, and a bound on the itemsets below that hold it."""

from typing import Any, NamedTuple

from duckhui.mining.constraints import ALL, LOWEST, UNLIMITED, Constraints
from duckhui.mining.coui.database import Forest, Scratch
from duckhui.mining.coui.ranking import Census
from duckhui.mining.jit import Array, helper, prefetch, signed, unsigned
from duckhui.mining.sorting import keep_largest, sort_values

_LOOKAHEAD = 6  # suffixes
_CROWD = 32  # suffixes


class Totals(NamedTuple):
    """A node's sums over its suffixes."""

    utility: int
    support: int
    floor: int  # what the path earns where it earns anything
    ceiling: int  # take an item's gain off this, and no itemset without it earns more
    touched: int  # items at the start of `Scratch.touched` that are worth judging


@helper
def with_basket(bound: int, best_case: int, is_first: bool) -> int:
    """A bound after one more basket, which an itemset may miss, though it cannot miss them all."""
    return best_case if is_first else max(bound, max(bound, 0) + best_case)


@helper
def _best_gain(units: Array, suffix: Any, room: int, largest: Array) -> tuple[int, int]:
    """The most that `room` more items add in one suffix, and the least of them if room is short."""
    if signed(suffix.stop - suffix.live) <= room:
        return suffix.gain, 0
    gain = count = 0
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
def look_ahead(source: Forest, index: int, last: int, with_units: bool) -> None:
    """Start loading a later suffix, since a node's suffixes lie scattered in memory."""
    prefetch(source.suffixes, index + 3 * _LOOKAHEAD)
    ahead = source.suffixes[unsigned(min(index + _LOOKAHEAD, last))]
    prefetch(source.items, ahead.live)
    prefetch(source.items, ahead.stop)
    if with_units:
        prefetch(source.units, ahead.live)
        prefetch(source.units, ahead.live + 8)
        prefetch(source.units, ahead.stop)


@helper
def is_crowded(census: Census, branch: Any, length: int, constraints: Constraints) -> bool:
    """Has the node so many more entries than items that `skim` serves it better?"""
    items = len(census.items) - (branch.item if constraints.kind == ALL else 0)
    is_large = branch.stop >= branch.first + _CROWD and branch.volume > items
    return (
        is_large
        and constraints.min_utility > 0
        and constraints.max_length - length >= census.longest
    )


@helper
def skim(source: Forest, branch: Any, constraints: Constraints, scratch: Scratch) -> Totals:
    """As `take`, at half the cost. It sums no gains, which seldom settle a large node."""
    items, _, suffixes = source
    utility = support = touched = 0
    last = signed(branch.stop) - 1
    for index in range(branch.first, branch.stop):
        suffix = suffixes[index]
        look_ahead(source, index, last, False)
        weight, best_case = suffix.weight, max(suffix.path_utility + suffix.gain, 0)
        utility += suffix.path_utility
        support += weight
        for entry in range(suffix.first, suffix.stop):
            tally = scratch.tallies[items[entry]]
            tally.support += weight
            tally.bound += best_case
    for item in range(branch.item + 1 if constraints.kind == ALL else 0, len(scratch.tallies)):
        scratch.touched[unsigned(touched)] = item
        touched += scratch.tallies[unsigned(item)].support > 0
    return Totals(
        utility, support, 0, UNLIMITED, _drop_hopeless(constraints, support, touched, scratch)
    )


@helper
def take(
    source: Forest, branch: Any, length: int, constraints: Constraints, scratch: Scratch
) -> Totals:
    """Sum each item's support, and a bound on any itemset below this node that holds it."""
    items, units, suffixes = source
    room, last = constraints.max_length - length, signed(branch.stop) - 1
    utility = support = floor = ceiling = touched = 0
    for index in range(branch.first, branch.stop):
        suffix = suffixes[index]
        weight, path_utility = suffix.weight, suffix.path_utility
        utility += path_utility
        support += weight
        if room == 0 and constraints.kind == ALL:
            continue
        look_ahead(source, index, last, True)
        gain, weakest = _best_gain(units, suffix, room, scratch.values)
        floor += max(path_utility, 0)
        ceiling += max(path_utility, 0) + gain + weakest
        best_case = path_utility + gain
        if constraints.min_utility <= 0 and constraints.min_length > length + 1:
            best_case -= _forced_loss(
                units, suffix, constraints.min_length - length - 1, scratch.values
            )
        if constraints.kind != ALL:
            weakest = LOWEST  # An item bears witness without joining, whatever it is worth.
        # In the common case, every item of the suffix gets the same bound, and no bound is negative.
        alike = constraints.min_utility > 0 and weakest <= 0
        least = 0 if constraints.min_utility > 0 else LOWEST
        for entry in range(suffix.first, suffix.stop):
            item, worth = items[entry], units[entry]
            tally = scratch.tallies[item]
            is_new = tally.support == 0
            scratch.touched[unsigned(touched)] = item
            touched += is_new
            tally.support += weight
            tally.gain += max(worth, 0)
            if alike:
                tally.bound += max(best_case, 0)
            else:  # An item outside the best few takes the place of the weakest of them.
                own_case = max(best_case + min(worth - weakest, 0), least)
                tally.bound = with_basket(tally.bound, own_case, is_new)
    hopeful = _drop_hopeless(constraints, support, touched, scratch)
    return Totals(utility, support, floor, ceiling if room > 0 else UNLIMITED, hopeful)


@helper
def _drop_hopeless(constraints: Constraints, support: int, touched: int, scratch: Scratch) -> int:
    """Leave only the items that are worth judging in `touched`. Returns how many they are."""
    hopeful = 0
    for index in range(touched):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        if tally.bound >= constraints.min_utility or tally.support == support:
            scratch.touched[unsigned(hopeful)] = item
            hopeful += 1
        else:
            tally.bound, tally.gain, tally.support = 0, 0, 0
    return hopeful


@helper
def rest(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        tally = scratch.tallies[scratch.touched[index]]
        tally.bound, tally.gain, tally.support = 0, 0, 0
