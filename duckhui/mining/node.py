"""Judging the items of one node: the first half of its expansion. `projection.py` is the second."""

from typing import Any, NamedTuple

from duckhui.mining.goal import ALL, LOWEST, UNLIMITED, Goal
from duckhui.mining.jit import Array, helper, prefetch, unsigned
from duckhui.mining.layout import Forest, Scratch
from duckhui.mining.postings import Cover, count_uncovered
from duckhui.mining.ranking import Census
from duckhui.mining.sorting import keep_largest, sort_values

# The fate of an item at a node: left out, carried into the children, or moved into the path.
DROP, KEEP, ABSORB = 0, 1, 2

_LOOKAHEAD = 6  # suffixes; they lie scattered in memory


class Totals(NamedTuple):
    """A node's sums over its suffixes."""

    utility: int
    support: int
    floor: int  # what the path earns where it earns anything
    ceiling: int  # take an item's gain off this, and no itemset without it earns more
    touched: int


@helper
def with_basket(bound: int, best_case: int, is_first: bool) -> int:
    """A bound after one more basket, which an itemset may miss, though it cannot miss them all."""
    return best_case if is_first else max(bound, max(bound, 0) + best_case)


@helper
def _best_gain(units: Array, suffix: Any, room: int, largest: Array) -> tuple[int, int]:
    """The most that `room` more items add in one suffix, and the least of them if room is short."""
    if suffix.stop - suffix.live <= room:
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
def tally_items(source: Forest, branch: Any, length: int, goal: Goal, scratch: Scratch) -> Totals:
    """Sum each item's support, and a bound on any itemset below this node that holds it."""
    items, units, suffixes = source
    room, last = goal.max_length - length, branch.stop - 1
    utility = support = floor = ceiling = touched = 0
    for index in range(branch.first, branch.stop):
        suffix = suffixes[index]
        weight, path_utility = suffix.weight, suffix.path_utility
        utility += path_utility
        support += weight
        if room == 0 and goal.kind == ALL:
            continue
        ahead = suffixes[min(index + _LOOKAHEAD, last)].live
        prefetch(items, ahead)
        prefetch(units, ahead)
        gain, weakest = _best_gain(units, suffix, room, scratch.values)
        floor += max(path_utility, 0)
        ceiling += max(path_utility, 0) + gain + weakest
        best_case = path_utility + gain
        if goal.min_utility <= 0 and goal.min_length > length + 1:
            best_case -= _forced_loss(units, suffix, goal.min_length - length - 1, scratch.values)
        if goal.kind != ALL:
            weakest = LOWEST  # An item bears witness without joining, whatever it is worth.
        # In the common case, every item of the suffix gets the same bound, and no bound is negative.
        alike = goal.min_utility > 0 and weakest <= 0
        least = 0 if goal.min_utility > 0 else LOWEST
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
    return Totals(utility, support, floor, ceiling if room > 0 else UNLIMITED, touched)


class Company(NamedTuple):
    """What the path's items ask of any item that would join them."""

    commonest: int  # the largest of their supports
    covered: int  # baskets with any of them
    cover: Cover


@helper
def _keeps_company(census: Census, goal: Goal, company: Company, item: int, support: int) -> bool:
    if goal.min_all_confidence == 0 and goal.min_bond == 0:
        return True
    all_confidence = support / max(company.commonest, census.items[item].support)
    if all_confidence < max(goal.min_all_confidence, goal.min_bond):  # Bond is never more.
        return False
    if goal.min_bond == 0:
        return True
    if (
        support / min(company.covered + census.items[item].support, census.basket_count)
        >= goal.min_bond
    ):
        return True
    covered = company.covered + count_uncovered(census.postings, company.cover, item)
    return support / covered >= goal.min_bond


@helper
def judge_items(
    census: Census, goal: Goal, pivot: int, totals: Totals, company: Company, scratch: Scratch,
    path: Array, length: int,
) -> tuple[int, int]:  # fmt: skip
    """Settle each item's fate.

    Returns the path's new length and how many items may extend it, or -1 for a node whose
    itemsets are all outdone by those of another.
    """
    extensions = 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        tally = scratch.tallies[item]
        scratch.fates[item] = DROP
        if tally.support == totals.support and item != pivot:
            facts = census.items[item]
            if item < pivot and facts.closes:
                return length, -1
            indispensable = totals.ceiling - tally.gain < goal.min_utility
            if item > pivot and (indispensable or facts.closes or facts.required):
                scratch.fates[item] = ABSORB
                path[length] = item
                length += 1
                continue
        if tally.bound < goal.min_utility or tally.support < goal.min_support or item == pivot:
            continue
        if item > pivot and _keeps_company(census, goal, company, item, tally.support):
            scratch.fates[item] = KEEP
            extensions += 1
        elif census.items[item].closes:  # It cannot join an itemset, but may show one not closed.
            scratch.fates[item] = KEEP
    return length, extensions


@helper
def rest_tallies(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        tally = scratch.tallies[scratch.touched[index]]
        tally.bound, tally.gain, tally.support = 0, 0, 0
