"""Choosing bundles: the qualifying itemsets that earn most beyond chance, and overlap little.

An itemset's excess never passes its utility. So once the search has given the best by utility, down
to some amount, every bundle whose excess is above that amount is among them. Those are taken, the
pairs that they rule out leave the search, and it runs again.
"""

import math
from typing import NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.mining.baskets import Baskets
from duckhui.mining.chance.measuring import ASKED, MEASURES, Measured, Measurer
from duckhui.mining.chance.pairs import find_pairs, sift_pairs
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui import run as coui
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, starts_of
from duckhui.mining.pool import WorkerPool
from duckhui.mining.postings import Postings
from duckhui.request import Request
from duckhui.runtime.budget import DEFAULT_MAX_RESULTS, Budget

_FIRST_POOL = 3000  # itemsets. No result depends on it.
_GROWTH = 5
_PAIRS_PER_ITEMSET = 4  # So many cost as much to sift as one itemset does to weigh.


class Bundles(NamedTuple):
    itemsets: Itemsets  # each scope's, best first
    measured: Measured


def choose_bundles(
    baskets: Baskets, customers: Array, scopes: Array, request: Request, constraints: Constraints,
    item_count: int, required: Array, budget: Budget,
) -> Bundles:  # fmt: skip
    todo = np.flatnonzero(scopes["stop"] - scopes["first"] >= scopes["min_support"]).tolist()
    chosen: dict[int, Bundles] = {}
    # Either the threads share the scopes, or they share the search of the only one.
    threads = min(budget.threads, len(todo))
    waiting, pool = iter(todo), WorkerPool(budget)

    def work() -> None:
        own = budget.for_part(budget.threads // threads)
        vertical = Vertical.empty(baskets, scopes["first"], scopes["stop"], item_count)
        measurer = Measurer(baskets, customers, vertical, own)
        for place in waiting:
            pool.check()
            choice = _Choice(
                measurer, scopes[place : place + 1], request, constraints, required, own
            )
            chosen[place] = choice.make(place)
            budget.advance(1 / len(todo))

    pool.run([work] * threads, caller_works=False)
    parts = [chosen[place] for place in todo]
    itemsets = Itemsets.join([part.itemsets for part in parts])
    budget.check_results(itemsets.size, len(itemsets.items))
    nothing = Measured(np.empty(0, MEASURES), np.empty(0, np.int64))
    columns = zip(nothing, *(part.measured for part in parts), strict=True)
    return Bundles(itemsets, Measured(*map(np.concatenate, columns)))


class _Choice:
    """In one scope."""

    def __init__(
        self, measurer: Measurer, scope: Array, request: Request, constraints: Constraints,
        required: Array, budget: Budget,
    ) -> None:  # fmt: skip
        self._measurer, self._scope, self._request = measurer, scope, request
        self._constraints, self._required, self._budget = constraints, required, budget
        self._min_lift = float(request.min_adjusted_lift)
        self._pairs = find_pairs(measurer.baskets, measurer.vertical, scope, self._min_lift, budget)
        self._critical = self._critical_values()
        self._taken: list[Itemsets] = []
        self._holders: dict[int, list[int]] = {}  # for an item, the places in `_taken` that have it
        self._known: set[tuple[int, ...]] = set()  # taken, or found not to qualify

    def make(self, place: int) -> Bundles:
        size, is_sifted = _FIRST_POOL, False
        while len(self._pairs) and len(self._taken) < self._constraints.top_k:
            if size > DEFAULT_MAX_RESULTS:
                raise LimitError(
                    f"Choosing these bundles would weigh more than {DEFAULT_MAX_RESULTS:,} itemsets: "
                    "lower top_k, max_length or max_overlap, or raise min_support."
                )
            pairs_before, pool = len(self._pairs), self._search(size)
            self._take(pool, int(pool.utilities.min()) if pool.size == size else -math.inf)
            if pool.size < size:
                break
            if len(self._pairs) < pairs_before and self._share_left(pool) <= 0.5:
                continue  # What was taken has made room in the pool.
            size *= _GROWTH
            if not is_sifted and len(self._pairs) <= _PAIRS_PER_ITEMSET * size:
                self._sift()
                is_sifted = True
        taken = Itemsets.join(self._taken)
        taken.scopes[:] = place
        return Bundles(taken, self._measure(taken, with_units=True))

    def _sift(self) -> None:
        longest, critical = len(self._critical) - 1, float(self._critical.max())
        vertical = self._measurer.vertical
        self._pairs = sift_pairs(vertical, self._pairs, longest, critical, self._budget)

    def _search(self, size: int) -> Itemsets:
        """The best by utility of the itemsets whose every pair is left."""
        baskets, (first, stop, min_utility, min_support, _) = self._measurer.baskets, self._scope[0]
        item_count = len(self._measurer.vertical.local)
        lows, highs = self._pairs >> 32, self._pairs.astype(np.uint32)
        has_pair = np.zeros(item_count, np.bool_)
        has_pair[lows] = has_pair[highs] = True
        lines = slice(baskets.starts[first], baskets.starts[stop])
        kept = has_pair[baskets.items[lines]]
        own = Baskets(
            starts_of(kept)[baskets.starts[first : stop + 1] - lines.start],
            baskets.items[lines][kept],
            baskets.units[lines][kept],
            baskets.weights[first:stop],
        )
        return coui.mine(
            own,
            make_scopes([0], [own.size], [max(min_utility, 1)], [min_support]),
            self._constraints._replace(top_k=size),
            item_count,
            self._required,
            self._budget,
            pairs=Postings(starts_of(np.bincount(lows, minlength=item_count)), highs),
        )

    def _measure(self, itemsets: Itemsets, *, with_units: bool = False) -> Measured:
        asked = np.zeros(itemsets.size, ASKED)
        asked["first"], asked["stop"] = self._scope["first"], self._scope["stop"]
        asked["support"] = itemsets.supports
        return self._measurer.measure(itemsets.starts, itemsets.items, asked, with_units=with_units)

    def _take(self, pool: Itemsets, proved_above: float) -> None:
        request, measures = self._request, self._measure(pool).measures
        excess = pool.utilities * (1 - measures["expected"] / pool.supports)
        qualifies = pool.supports / measures["expected"] >= self._min_lift
        qualifies &= measures["p_value"] <= self._critical[pool.lengths]
        if request.customer:
            qualifies &= measures["customers"] >= request.min_customers
            qualifies &= 2 * measures["top_customer_baskets"] <= pool.supports
        rows = np.flatnonzero(qualifies & (excess > proved_above))
        items = (
            tuple(pool.items[pool.starts[row] : pool.starts[row + 1]].tolist()) for row in rows
        )
        ranked = sorted(
            (-excess[row], len(itemset), itemset, row)
            for row, itemset in self._budget.over(zip(rows, items, strict=True))
        )
        for *_, itemset, row in self._budget.over(ranked):
            if len(self._taken) == self._constraints.top_k:
                return
            if itemset in self._known or self._overlap(itemset) > request.max_overlap:
                continue
            self._known.add(itemset)
            bundle = pool.take(np.array([row]))
            top_basket = self._measure(bundle, with_units=True).measures["top_basket_units"]
            if 2 * top_basket[0] <= bundle.utilities[0]:
                self._add(bundle, [item for item in itemset if item not in self._required])

    def _critical_values(self) -> Array:
        """By length. Each length has an equal part of `significance`, and shares it out among all
        the itemsets that the frequent items could form (Webb's layered critical values)."""
        vertical, constraints = self._measurer.vertical, self._constraints
        supports = vertical.items["support"][: vertical.facts[0]["item_count"]]
        frequent = int(np.count_nonzero(supports >= self._scope[0]["min_support"]))
        fixed = len(self._required)
        longest = min(constraints.max_length, int(vertical.classes["longest"].max()))
        lengths = range(max(constraints.min_length, fixed), longest + 1)
        critical = np.zeros(longest + 1)
        for length in lengths:
            ways = math.comb(max(frequent - fixed, 0), length - fixed)
            critical[length] = self._request.significance / (len(lengths) * max(ways, 1))
        return critical

    def _overlap(self, itemset: tuple[int, ...]) -> int:
        places = [place for item in itemset for place in self._holders.get(item, ())]
        return max(map(places.count, places), default=0)

    def _add(self, bundle: Itemsets, counted: list[int]) -> None:
        for item in counted:
            self._holders.setdefault(item, []).append(len(self._taken))
        self._taken.append(bundle)
        if self._request.max_overlap < 2:
            is_counted = np.zeros(len(self._measurer.vertical.local), np.int8)
            is_counted[counted] = 1
            shared = is_counted[self._pairs >> 32] + is_counted[self._pairs & 0xFFFFFFFF]
            self._pairs = self._pairs[shared <= self._request.max_overlap]

    def _share_left(self, pool: Itemsets) -> float:
        """Of the itemsets with no item of a bundle."""
        is_taken = np.isin(pool.items, list(self._holders))
        return 1 - float(np.maximum.reduceat(is_taken, pool.starts[:-1]).mean())
