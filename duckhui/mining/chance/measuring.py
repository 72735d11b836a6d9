"""Measuring given itemsets: against chance, by their buyers, and by what each member earns."""

from typing import Any, NamedTuple

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.chance.expectation import expected_support, poisson_tail
from duckhui.mining.chance.vertical import Vertical, count_by_class, holds_all, load, rarest_of
from duckhui.mining.helpers import Array, helper, record, signed
from duckhui.mining.jit import kernel
from duckhui.mining.postings import place_of
from duckhui.runtime.budget import Budget

ASKED = record(
    first=np.int64,  # the baskets of its scope
    stop=np.int64,
    support=np.int64,
    consequent=np.int64,  # for a rule: the number of the item to split off. Else 0
)
MEASURES = record(
    expected=np.float64,
    p_value=np.float64,
    customers=np.int64,
    top_customer_baskets=np.int64,
    top_basket_units=np.int64,
)
EVERY_SPLIT = 6  # items. A longer itemset is split only into one item and the rest.
_BURST = 2_000_000  # words or baskets, between two looks at the clock


class Measured(NamedTuple):
    measures: Array  # MEASURES by itemset
    member_units: Array  # int64, beside the itemsets' items. Empty unless asked for


class _Scratch(NamedTuple):
    members: Array  # int64 local ids
    sides: Array  # the same, split in two
    counts: Array  # int64 by side and class
    bought: Array  # int64 by customer, zero at rest
    matches: Array  # int64 baskets


class Measurer:
    """For one thread. It keeps the last scope's layout."""

    def __init__(
        self, baskets: Baskets, customers: Array, vertical: Vertical, budget: Budget
    ) -> None:
        """`customers` has a number for each basket, or is empty."""
        self.baskets, self.customers, self.vertical, self._budget = (
            baskets,
            customers,
            vertical,
            budget,
        )
        self._bought = np.zeros(int(customers.max(initial=0)) + 1, np.int64)

    def measure(
        self, starts: Array, items: Array, asked: Array, *, with_units: bool = False
    ) -> Measured:
        """Itemset i is `items[starts[i]:starts[i + 1]]`, rising. Those of a scope come together."""
        longest = int(np.diff(starts).max(initial=0))
        scratch = _Scratch(
            np.empty(longest, np.int64),
            np.empty(longest, np.int64),
            np.empty((2, len(self.vertical.classes)), np.int64),
            self._bought,
            np.empty(len(self.vertical.baskets), np.int64),
        )
        measured = Measured(
            np.zeros(len(asked), MEASURES), np.zeros(len(items) * with_units, np.int64)
        )
        sets, done = (starts, items.astype(np.int64), asked), 0
        while done < len(asked):
            self._budget.check()
            done = _measure(
                self.baskets, self.customers, self.vertical, sets, scratch, measured, done
            )
        return measured


@kernel
def _measure(
    baskets: Baskets, customers: Array, vertical: Vertical, sets: tuple[Array, Array, Array],
    scratch: _Scratch, measured: Measured, done: int,
) -> int:  # fmt: skip
    starts, items, asked = sets
    work = 0
    while done < len(asked) and work < _BURST:
        own, measures, length = (
            asked[done],
            measured.measures[done],
            starts[done + 1] - starts[done],
        )
        if vertical.facts[0].first != own.first or vertical.facts[0].stop != own.stop:
            work += baskets.starts[own.stop] - baskets.starts[own.first]
        load(vertical, baskets, own.first, own.stop)
        members, occurring, split_off = scratch.members[:length], 0, -1
        for index in range(length):
            number = items[starts[done] + index]
            members[index] = vertical.local[number] - 1
            occurring += members[index] >= 0
            split_off = index if 0 < number == own.consequent else split_off
        if occurring == length:
            measures.expected = _most_expected(vertical, members, split_off, scratch)
            work += length * length * (vertical.facts[0].words + 20)
            if len(customers) > 0 or len(measured.member_units) > 0:
                units = measured.member_units[starts[done] : starts[done + 1]]
                work += _visit_baskets(vertical, customers, members, scratch, measures, units)
        measures.p_value = poisson_tail(own.support, measures.expected)
        done += 1
    return done


@helper
def _most_expected(vertical: Vertical, members: Array, split_off: int, scratch: _Scratch) -> float:
    length, sides, counts = len(members), scratch.sides, scratch.counts
    by_mask = split_off < 0 and length <= EVERY_SPLIT
    most = 0.0
    for split in range((1 << (length - 1)) - 1 if by_mask else length):
        if split_off >= 0 and split != split_off:
            continue
        left, right = 0, length
        for index in range(length):
            if (split + 1) >> index & 1 if by_mask else index == split:
                sides[left] = members[index]
                left += 1
            else:
                right -= 1
                sides[right] = members[index]
        for side in range(2):
            count_by_class(vertical, sides[left:length] if side else sides[:left], counts[side])
        expected = expected_support(
            vertical, sides[:left], sides[left:length], counts[0], counts[1]
        )
        most = max(most, expected)
    return most


@helper
def _visit_baskets(
    vertical: Vertical, customers: Array, members: Array, scratch: _Scratch, measures: Any,
    member_units: Array,
) -> int:  # fmt: skip
    """Go through the itemset's own baskets. Returns the work that it took."""
    postings, rarest, count = vertical.postings, rarest_of(vertical, members), 0
    for place in range(postings.starts[rarest], postings.starts[rarest + 1]):
        position = signed(postings.baskets[place])
        if not holds_all(vertical, members, rarest, position):
            continue
        scratch.matches[count] = vertical.baskets[position]
        count += 1
        earned = 0
        for index in range(len(member_units)):
            units = vertical.units[place_of(postings, members[index], position)]
            member_units[index] += units
            earned += units
        measures.top_basket_units = max(measures.top_basket_units, earned)
    for index in range(count if len(customers) > 0 else 0):
        customer = customers[scratch.matches[index]]
        scratch.bought[customer] += 1
        measures.customers += scratch.bought[customer] == 1
        measures.top_customer_baskets = max(measures.top_customer_baskets, scratch.bought[customer])
    for index in range(count if len(customers) > 0 else 0):
        scratch.bought[customers[scratch.matches[index]]] = 0
    return signed(vertical.items[rarest].support) * len(members)
