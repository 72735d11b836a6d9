"""The second step at a node: settling the fate of each item from its tally."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.database import Scratch
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.ranking import Census
from duckhui.mining.jit import Array, helper
from duckhui.mining.postings import Cover, count_uncovered

# The fate of an item at a node: left out, carried into the children, or moved into the path.
DROP, KEEP, ABSORB = np.uint64(0), np.uint64(1), np.uint64(2)


class Company(NamedTuple):
    """What the path's items ask of any item that would join them."""

    commonest: int  # the largest of their supports
    covered: int  # baskets with any of them
    cover: Cover


@helper
def _keeps_company(
    census: Census, constraints: Constraints, company: Company, item: int, support: int
) -> bool:
    if constraints.min_all_confidence == 0 and constraints.min_bond == 0:
        return True
    all_confidence = support / max(company.commonest, census.items[item].support)
    if all_confidence < max(
        constraints.min_all_confidence, constraints.min_bond
    ):  # Bond is never more.
        return False
    if constraints.min_bond == 0:
        return True
    if (
        support / min(company.covered + census.items[item].support, census.basket_count)
        >= constraints.min_bond
    ):
        return True
    covered = company.covered + count_uncovered(census.postings, company.cover, item)
    return support / covered >= constraints.min_bond


@helper
def judge_items(
    census: Census, constraints: Constraints, pivot: int, totals: Totals, company: Company, scratch: Scratch,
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
        if tally.support == totals.support and item != pivot:
            facts = census.items[item]
            if item < pivot and facts.closes:
                return length, -1
            indispensable = totals.ceiling - tally.gain < constraints.min_utility
            if item > pivot and (indispensable or facts.closes or facts.required):
                scratch.fates[item] = ABSORB
                path[length] = item
                length += 1
                continue
        if (
            tally.bound < constraints.min_utility
            or tally.support < constraints.min_support
            or item == pivot
        ):
            continue
        if item > pivot and _keeps_company(census, constraints, company, item, tally.support):
            scratch.fates[item] = KEEP
            extensions += 1
        elif census.items[item].closes:  # It cannot join an itemset, but may show one not closed.
            scratch.fates[item] = KEEP
    return length, extensions


@helper
def rest_fates(scratch: Scratch, touched: int) -> None:
    for index in range(touched):
        scratch.fates[scratch.touched[index]] = DROP
