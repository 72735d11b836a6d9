"""Whether an itemset is wanted, beyond its utility and support."""

from typing import NamedTuple

from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.actions import KEEP, Company
from duckhui.mining.coui.database import Scratch
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.ranking import Census
from duckhui.mining.jit import Array, helper
from duckhui.mining.postings import Cover, count_holding_any, holds
from duckhui.mining.sorting import sort_values

# Lift is a long product of ratios. One that equals the limit must not fail by its rounding.
LIFT_TOLERANCE = 1e-12


class Itemset(NamedTuple):
    path: Array
    length: int
    utility: int
    support: int


@helper
def company_of(
    census: Census, constraints: Constraints, cover: Cover, path: Array, length: int
) -> Company:
    commonest = covered = 0
    if constraints.min_all_confidence > 0 or constraints.min_bond > 0:
        for index in range(length):
            commonest = max(commonest, census.items[path[index]].support)
    if constraints.min_bond > 0:
        covered = count_holding_any(census.postings, cover, path, length)
    return Company(commonest, covered, cover)


@helper
def holds_together(
    census: Census, constraints: Constraints, cover: Cover, itemset: Itemset
) -> bool:
    """All-confidence and bond. Once an itemset fails them, so does every superset."""
    commonest, covered, _ = company_of(census, constraints, cover, itemset.path, itemset.length)
    if commonest > 0 and itemset.support / commonest < constraints.min_all_confidence:
        return False
    return covered == 0 or itemset.support / covered >= constraints.min_bond


@helper
def is_wanted(
    census: Census, constraints: Constraints, rival: Array, values: Array, itemset: Itemset
) -> bool:
    """Every test but `holds_together`. `rival` is the last of the top k so far, or is empty."""
    path, length, utility, support = itemset
    if utility < constraints.min_utility or support < constraints.min_support:
        return False
    if not constraints.min_length <= length <= constraints.max_length:
        return False
    if census.first_rank > 0 or census.stop_rank < len(census.items):
        lowest = path[0]
        for index in range(length):
            lowest = min(lowest, path[index])
        if not census.first_rank <= lowest < census.stop_rank:
            return False
    ties = utility == constraints.min_utility and 0 < len(rival) <= length
    if ties and (length > len(rival) or not _sorts_before(census, path, length, values, 0, rival)):
        return False
    if constraints.min_lift > 0:
        lift = support / census.basket_count
        for index in range(length):
            lift *= census.basket_count / census.items[path[index]].support
        if lift < constraints.min_lift * (1 - LIFT_TOLERANCE):
            return False
    if constraints.min_rule_confidence > 0 or constraints.min_rule_lift > 0:
        return _yields_a_rule(census, constraints, itemset)
    return True


@helper
def _sorts_before(
    census: Census, path: Array, length: int, numbers: Array, added: int, rival: Array
) -> bool:
    """Does the path, with the `added` items already in `numbers`, sort before the rival?"""
    for index in range(length):
        numbers[added + index] = census.items[path[index]].number
    sort_values(numbers, added + length)
    for index in range(added + length):
        if numbers[index] != rival[index]:
            return numbers[index] < rival[index]  # type: ignore[no-any-return]
    return False


@helper
def can_only_lose_ties(
    census: Census, constraints: Constraints, rival: Array, scratch: Scratch, totals: Totals, path: Array,
    length: int,
) -> bool:  # fmt: skip
    """Can this node's descendants at best tie with the rival, and then lose on length or order?

    Without this test, items of equal worth make the search list every way to tie.
    """
    values = scratch.values
    count = 0
    for index in range(totals.touched):
        item = scratch.touched[index]
        if scratch.fates[item] == KEEP:
            if scratch.tallies[item].bound > constraints.min_utility:
                return False
            values[count] = scratch.tallies[item].gain
            count += 1
    sort_values(values, count)
    reached, added = totals.floor, 0
    for index in range(length):
        reached += scratch.tallies[path[index]].gain  # Only absorbed items still have a gain.
    while added < count and (
        reached < constraints.min_utility or added < max(1, constraints.min_length - length)
    ):
        added += 1
        reached += values[count - added]
    if length + added != len(rival):
        return length + added > len(rival)
    count = 0
    for index in range(totals.touched):
        if scratch.fates[scratch.touched[index]] == KEEP:
            values[count] = census.items[scratch.touched[index]].number
            count += 1
    sort_values(values, count)
    return not _sorts_before(census, path, length, values, added, rival)


@helper
def _yields_a_rule(census: Census, constraints: Constraints, itemset: Itemset) -> bool:
    path, length, _, support = itemset
    postings = census.postings
    for consequent in range(length):
        facts = census.items[path[consequent]]
        if constraints.fixed_antecedent and facts.required:
            continue
        rarest = path[0 if consequent > 0 else 1]
        for index in range(length):
            if index != consequent and (
                census.items[path[index]].support < census.items[rarest].support
            ):
                rarest = path[index]
        # Count the antecedent's baskets, until they are too many for the rule to pass.
        baskets, passes = 0, True
        for place in range(postings.starts[rarest], postings.starts[rarest + 1]):
            index = 0
            while index < length and (
                index == consequent or holds(postings, path[index], postings.baskets[place])
            ):
                index += 1
            if index == length:
                baskets += 1
                lift = support * census.basket_count / (baskets * facts.support)
                passes = (
                    support / baskets >= constraints.min_rule_confidence
                    and lift >= constraints.min_rule_lift
                )
                if not passes:
                    break
        if passes:
            return True
    return False
