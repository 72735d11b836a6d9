"""Choosing bundles: the qualifying itemsets that earn most beyond chance, and overlap little.

An itemset's excess never passes its utility. So once the search has given the best by utility, down
to some amount, every bundle whose excess is above that amount is among them. Those are taken, the
pairs that they rule out leave the search, and it runs again. With measure := 'support', read
support for utility.
"""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.mining.baskets import Sales
from duckhui.mining.chance.measuring import Measured, Questions
from duckhui.mining.chance.pairs import beyond_chance, sift_pairs
from duckhui.mining.chance.scope import Scope, in_each_scope
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.constraints import constraints_of
from duckhui.mining.coui.scores import scores_of
from duckhui.mining.helpers import Array
from duckhui.mining.hierarchy import with_relatives
from duckhui.mining.itemsets import Itemsets, starts_of
from duckhui.mining.postings import Postings
from duckhui.request import Request
from duckhui.runtime.budget import DEFAULT_MAX_RESULTS, Budget

_FIRST_POOL = 3000  # itemsets. No result depends on it.
_GROWTH = 5
_PAIRS_PER_ITEMSET = 4  # So many cost as much to sift as one itemset does to weigh.
_SIFTED_AT_ONCE = 200_000  # pairs
_VISITED_AT_ONCE = 64  # itemsets, at first. Few are ever in line to be taken.


class Bundles(NamedTuple):
    itemsets: Itemsets  # each scope's, best first
    measured: Measured

    @classmethod
    def join(cls, parts: list["Bundles"]) -> "Bundles":
        itemsets = Itemsets.join([part.itemsets for part in parts])
        return cls(itemsets, Measured.join([part.measured for part in parts]))


def choose_bundles(
    request: Request, item_count: int, required: Array, sales: Sales, scopes: Array, budget: Budget
) -> Bundles:
    def choose(scope: Scope, own: Budget) -> Bundles:
        return Choice(scope, request, required, own).make()

    chosen = in_each_scope(choose, item_count, sales, scopes, budget)
    for place, bundles in chosen.items():
        bundles.itemsets.scopes[:] = place
    return Bundles.join(list(chosen.values()))


def critical_values(
    request: Request, vertical: Vertical, min_support: int, shortest: int, fixed: int
) -> Array:
    """By length. Each length has an equal part of `significance`, and shares it out among all
    the itemsets that the frequent items could form (Webb's layered critical values),
    of which `fixed` items are required."""
    frequent = len(frequent_items(vertical, min_support))
    longest = min(request.lengths[1], int(vertical.classes["longest"].max()))
    lengths = range(max(shortest, fixed), longest + 1)
    critical = np.zeros(longest + 1)
    for length in lengths:
        ways = math.comb(max(frequent - fixed, 0), length - fixed)
        critical[length] = request.significance / (len(lengths) * max(ways, 1))
    return critical


def frequent_items(vertical: Vertical, min_support: int) -> Array:
    items = vertical.items[: vertical.facts[0]["item_count"]]
    return items["number"][items["support"] >= min_support]


class Choice:
    """In one scope."""

    def __init__(self, scope: Scope, request: Request, required: Array, budget: Budget) -> None:
        shortest = max(request.lengths[0], 2)
        self._parents = parents = scope.vertical.parents
        self._constraints = constraints_of(request)._replace(min_length=shortest, parents=parents)
        self._scope, self._request, self._required, self._budget = scope, request, required, budget
        self._min_lift = request.least_adjusted_lift
        min_support = int(scope.row[0]["min_support"])
        scope.row["min_utility"] = scope.row["min_utility"].clip(min=1)
        scope.row["min_support"] = max(min_support, self._least_support())
        self._pairs = beyond_chance(scope.vertical, scope.count_pairs(), self._min_lift)
        self._critical = critical_values(
            request, scope.vertical, min_support, shortest, len(required)
        )
        self._taken: list[Itemsets] = []
        self._holders: dict[int, list[int]] = {}  # for an item, the places in `_taken` that have it
        self._known: set[tuple[int, ...]] = set()  # taken, or found not to qualify

    def make(self) -> Bundles:
        size, is_sifted, singles = _FIRST_POOL, False, self._single_items()
        while len(self._taken) < self._constraints.top_k:
            if size > DEFAULT_MAX_RESULTS:
                raise LimitError(
                    f"Choosing these bundles would weigh more than {DEFAULT_MAX_RESULTS:,} itemsets: "
                    "lower top_k, max_length or max_overlap, or raise min_support."
                )
            pairs_before, pool = len(self._pairs), self._search(size)
            scores = scores_of(pool, self._constraints.measure)
            proved_above = int(scores.min()) if pool.size == size else -math.inf
            self._take(Itemsets.join([singles, pool]) if singles.size else pool, proved_above)
            if pool.size < size:
                break
            if len(self._pairs) < pairs_before and self._share_left(pool) <= 0.5:
                continue  # What was taken has made room in the pool.
            size *= _GROWTH
            if not is_sifted and len(self._pairs) <= _PAIRS_PER_ITEMSET * size:
                self._sift()
                is_sifted = True
        taken = Itemsets.join(self._taken)
        return Bundles(taken, self._measure(taken, is_weighed=True, is_visited=True))

    def _least_support(self) -> int:
        """That an itemset needs in order to qualify, whatever `min_support` allows."""
        return 1

    def _single_items(self) -> Itemsets:
        """Those that `min_length` admits. They are few, so they join every pool."""
        row = self._scope.row[0]
        items = np.empty(0, np.int64)
        if self._request.min_length == 1:
            items = frequent_items(self._scope.vertical, row["min_support"])
        for required in self._required:
            items = items[items == required]
        singles = Itemsets.blank(len(items), len(items))
        singles.starts[:], singles.items[:] = np.arange(len(items) + 1), items
        if singles.size == 0:
            return singles
        measures = self._measure(singles, is_visited=True).measures
        singles.utilities[:], singles.supports[:] = measures["units"], measures["support"]
        return singles.take(np.flatnonzero(singles.utilities >= row["min_utility"]))

    def _sift(self) -> None:
        limits, kept = (len(self._critical) - 1, float(self._critical.max())), []
        for pairs in np.array_split(self._pairs, len(self._pairs) // _SIFTED_AT_ONCE + 1):
            members = np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF]).ravel()
            tallies = self._scope.tally(Questions.about(np.arange(len(pairs) + 1) * 2, members))
            kept.append(sift_pairs(self._scope.vertical, pairs, tallies, *limits))
        self._pairs = np.concatenate(kept)

    def _search(self, size: int) -> Itemsets:
        """The best by utility of the itemsets whose every pair is left."""
        if len(self._pairs) == 0 or self._constraints.max_length < 2:
            return Itemsets.blank(0, 0)
        partners = np.bincount(self._pairs >> 32, minlength=len(self._scope.vertical.local))
        pairs = Postings(starts_of(partners), self._pairs.astype(np.uint32))
        return self._scope.search(self._constraints._replace(top_k=size), self._required, pairs)

    def _measure(self, itemsets: Itemsets, **wanted: bool) -> Measured:
        return self._scope.measure(Questions.about(itemsets.starts, itemsets.items, **wanted))

    def _scores(self, pool: Itemsets) -> Array:
        """What ranks each itemset and never passes its utility, or minus infinity if it fails."""
        measures = self._measure(pool, is_weighed=True).measures
        by_chance = measures["expected"] / pool.supports
        excess = scores_of(pool, self._constraints.measure) * (1 - by_chance)
        with np.errstate(divide="ignore"):  # Nothing is expected of a single item, so it passes.
            qualifies = pool.supports / measures["expected"] >= self._min_lift
        qualifies &= measures["p_value"] <= self._critical[pool.lengths]
        return np.where(qualifies, excess, -math.inf)

    def _take(self, pool: Itemsets, proved_above: float) -> None:
        if pool.size == 0:
            return
        scores = self._scores(pool)
        rows = np.flatnonzero(scores > proved_above)
        items = (
            tuple(pool.items[pool.starts[row] : pool.starts[row + 1]].tolist()) for row in rows
        )
        ranked = sorted(
            (-scores[row], len(itemset), itemset, row)
            for row, itemset in self._budget.over(zip(rows, items, strict=True))
        )
        waiting = (
            (itemset, row)
            for *_, itemset, row in self._budget.over(ranked)
            if self._is_open(itemset)
        )
        count = _VISITED_AT_ONCE
        while len(self._taken) < self._constraints.top_k and (some := list(islice(waiting, count))):
            is_spread = self._is_spread(pool.take(np.array([row for _, row in some])))
            for (itemset, row), is_wanted in zip(some, is_spread, strict=True):
                if is_wanted and self._is_open(itemset):
                    counted = [item for item in itemset if item not in self._required]
                    self._add(pool.take(np.array([row])), with_relatives(self._parents, counted))
                self._known.add(itemset)
            count *= 2

    def _is_open(self, itemset: tuple[int, ...]) -> bool:
        has_room = len(self._taken) < self._constraints.top_k and itemset not in self._known
        return has_room and self._overlap(itemset) <= self._request.max_overlap

    def _is_spread(self, itemsets: Itemsets) -> Array:
        """Over enough baskets and buyers."""
        measures = self._measure(itemsets, is_visited=True).measures
        is_spread: Array = 2 * measures["top_basket_units"] <= itemsets.utilities
        if self._request.customer:
            is_spread &= measures["customers"] >= self._request.min_customers
            is_spread &= 2 * measures["top_customer_baskets"] <= itemsets.supports
        return is_spread

    def _overlap(self, itemset: tuple[int, ...]) -> int:
        places = [place for item in itemset for place in self._holders.get(item, ())]
        return max(map(places.count, places), default=0)

    def _add(self, bundle: Itemsets, counted: list[int]) -> None:
        for item in counted:
            self._holders.setdefault(item, []).append(len(self._taken))
        self._taken.append(bundle)
        if self._request.max_overlap < 2:
            is_counted = np.zeros(len(self._scope.vertical.local), np.int8)
            is_counted[counted] = 1
            shared = is_counted[self._pairs >> 32] + is_counted[self._pairs & 0xFFFFFFFF]
            self._pairs = self._pairs[shared <= self._request.max_overlap]

    def _share_left(self, pool: Itemsets) -> float:
        """Of the itemsets with no item of a bundle."""
        is_taken = np.isin(pool.items, list(self._holders))
        return 1 - float(np.maximum.reduceat(is_taken, pool.starts[:-1]).mean())
