"""Counting and measuring given itemsets: their sums, their buyers, and chance.

Every sum adds up over pieces of a scope, and chance needs only those sums. So data that is larger
than memory takes the same two phases as any other, one after the other.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from duckhui.mining.baskets import Sales
from duckhui.mining.chance.expectation import expected_support, poisson_tail
from duckhui.mining.chance.vertical import (
    Vertical,
    add_by_class,
    count_holding_any,
    list_matches,
    load,
    place_in,
)
from duckhui.mining.helpers import Array, helper, record, unsigned
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import Budget

ASKED = record(
    first=np.int64,  # the baskets of its scope
    stop=np.int64,
    consequent=np.int64,  # for a rule: the number of the item to split off. Else 0
    tally=np.int64,  # its first row of the tallies, when the phases run apart
    is_weighed=np.bool_,
    is_visited=np.bool_,
    is_covered=np.bool_,
)
MEASURES = record(
    support=np.int64,
    # If it is weighed.
    expected=np.float64,
    p_value=np.float64,
    antecedent_support=np.int64,
    # If its baskets are visited.
    units=np.int64,
    basket_units=np.int64,
    top_basket_units=np.int64,
    customers=np.int64,
    top_customer_baskets=np.int64,
    # If it is covered: the baskets with any member.
    covered=np.int64,
)
COUNT, WEIGH = 1, 2  # the phases, as bits
EVERY_SPLIT = 6  # items. A longer itemset is split only into one item and the rest.
_BURST = 2_000_000  # words or baskets, between two looks at the clock


class Questions(NamedTuple):
    """Itemset i is `items[starts[i]:starts[i + 1]]`, rising. Those of a scope come together."""

    starts: Array  # int64
    items: Array  # int64
    asked: Array  # ASKED

    @classmethod
    def about(cls, starts: Array, items: Array, **fields: Any) -> "Questions":
        asked = np.zeros(len(starts) - 1, ASKED)
        for name, value in fields.items():
            asked[name] = value
        return cls(starts, items.astype(np.int64), asked)

    def some(self, first: int, stop: int) -> "Questions":
        starts = self.starts[first : stop + 1]
        items = self.items[starts[0] : starts[-1]]
        return Questions(starts - starts[0], items, self.asked[first:stop].copy())

    @property
    def tally_rows(self) -> Array:
        """Supports by class: one row for the itemset, and two for each split."""
        lengths = np.diff(self.starts)
        masks = (1 << np.clip(lengths - 1, 0, EVERY_SPLIT)) - 1
        splits = np.where(lengths > EVERY_SPLIT, lengths, masks)
        splits[self.asked["consequent"] > 0] = 1
        return 1 + 2 * splits * self.asked["is_weighed"]  # type: ignore[no-any-return]


class Measured(NamedTuple):
    measures: Array  # MEASURES by itemset
    member_units: Array  # int64, beside the itemsets' items
    member_supports: Array

    @classmethod
    def blank(cls, size: int, members: int) -> "Measured":
        return cls(np.zeros(size, MEASURES), *np.zeros((2, members), np.int64))

    @classmethod
    def join(cls, parts: list["Measured"]) -> "Measured":
        return cls(*map(np.concatenate, zip(cls.blank(0, 0), *parts, strict=True)))


class _Scratch(NamedTuple):
    members: Array  # int64 local ids
    sides: Array  # the same, split in two
    matches: Array  # int64 positions
    earned: Array  # int64 by match
    bought: Array  # int64 by customer, zero at rest
    words: Array  # uint64: a bitmap of positions
    purchases: Array  # int64: `itemset << 32 | customer`, when the phases run apart


class Measurer:
    """For one thread. It keeps the last scope's layout."""

    def __init__(self, sales: Sales, vertical: Vertical, budget: Budget) -> None:
        self.sales, self.vertical, self._budget = sales, vertical.under(sales.parents), budget
        self._bought = np.zeros(int(sales.customers.max(initial=0)) + 1, np.int64)

    def measure(self, questions: Questions) -> Measured:
        measured = Measured.blank(len(questions.asked), len(questions.items))
        tallies = self.blank_tallies(int(questions.tally_rows.max(initial=0)))
        self.run(COUNT | WEIGH, questions, measured, tallies)
        return measured

    def blank_tallies(self, rows: int) -> Array:
        return np.zeros((rows, len(self.vertical.classes)), np.int64)

    def run(
        self, phases: int, questions: Questions, measured: Measured, tallies: Array,
        on_purchases: Callable[[Array], object] = len,
    ) -> None:  # fmt: skip
        """Counting adds to `measured` and `tallies`. Buyers do not add up, so when it runs alone,
        it gives `on_purchases` a key for each itemset and basket."""
        longest = int(np.diff(questions.starts).max(initial=0))
        positions = len(self.vertical.baskets)
        logs = phases == COUNT and len(self.sales.customers) > 0
        scratch = _Scratch(
            np.empty(longest, np.int64),
            np.empty(longest, np.int64),
            np.empty(positions + 1, np.int64),
            np.empty(positions + 1, np.int64),
            self._bought,
            np.empty(positions // 64 + 1, np.uint64),
            np.empty((positions + _BURST) * logs, np.int64),
        )
        done = 0
        while done < len(questions.asked):
            self._budget.check()
            done, logged = _measure(
                phases, self.sales, self.vertical, questions, scratch, measured, tallies, done
            )
            if logged:
                on_purchases(scratch.purchases[:logged])


@kernel
def _measure(
    phases: int, sales: Sales, vertical: Vertical, questions: Questions, scratch: _Scratch,
    measured: Measured, all_tallies: Array, done: int,
) -> tuple[int, int]:  # fmt: skip
    starts, items, asked = questions
    work = logged = 0
    while done < len(asked) and work < _BURST:
        own, measures = asked[done], measured.measures[done]
        first, length = starts[done], starts[done + 1] - starts[done]
        if phases & COUNT:
            work += load(vertical, sales.baskets, own.first, own.stop)
        members, split_off = scratch.members[:length], -1
        for index in range(length):
            members[index] = vertical.local[items[first + index]] - 1
            split_off = index if 0 < items[first + index] == own.consequent else split_off
            if phases & COUNT and members[index] >= 0:
                measured.member_supports[first + index] += vertical.items[members[index]].support
        splits = _split_count(length, split_off) * own.is_weighed
        tallies = all_tallies[own.tally : own.tally + 1 + 2 * splits]
        for row in range(len(tallies) if phases & COUNT else 0):
            for kind in range(len(vertical.classes) if phases & WEIGH else 0):
                tallies[row, kind] = 0
            left = _split(members, (row - 1) >> 1, split_off, scratch.sides) if row else 0
            side = scratch.sides[:left] if row & 1 else scratch.sides[left:length]
            count = add_by_class(vertical, side if row else members, tallies[row])
            measures.support += count * (row == 0)
            measures.antecedent_support += count * (row == 2)
            work += length * (vertical.facts[0].words + 20)
        if phases & COUNT and own.is_covered:
            measures.covered += count_holding_any(vertical, members, scratch.words)
        if phases & COUNT and own.is_visited:
            count = list_matches(vertical, members, scratch.matches)
            member_units = measured.member_units[first : first + length]
            _add_units(vertical, members, count, scratch, measures, member_units)
            if len(scratch.purchases) > 0:
                for index in range(count):
                    customer = sales.customers[vertical.baskets[scratch.matches[index]]]
                    scratch.purchases[logged + index] = done << 32 | customer
                logged += count
            elif len(sales.customers) > 0:
                _count_buyers(vertical, sales.customers, count, scratch, measures)
            work += count * length
        if phases & WEIGH and own.is_weighed:
            for split in range(splits):
                left = _split(members, split, split_off, scratch.sides)
                expected = expected_support(
                    vertical, scratch.sides[:left], scratch.sides[left:length],
                    tallies[2 * split + 1], tallies[2 * split + 2],
                )  # fmt: skip
                measures.expected = max(measures.expected, expected)
            measures.p_value = poisson_tail(measures.support, measures.expected)
            work += splits * length * len(vertical.classes)
        done += 1
    return done, logged


@helper
def _split_count(length: int, split_off: int) -> int:
    if split_off >= 0:
        return 1
    return (1 << (length - 1)) - 1 if length <= EVERY_SPLIT else length


@helper
def _split(members: Array, split: int, split_off: int, sides: Array) -> int:
    """Put one part of the members before the other. Returns the length of the first."""
    length = len(members)
    by_mask = split_off < 0 and length <= EVERY_SPLIT
    left, right = 0, length
    for index in range(length):
        if (split + 1) >> index & 1 if by_mask else index == max(split, split_off):
            sides[left] = members[index]
            left += 1
        else:
            right -= 1
            sides[right] = members[index]
    return left


@helper
def _add_units(
    vertical: Vertical, members: Array, count: int, scratch: _Scratch, measures: Any,
    member_units: Array,
) -> None:  # fmt: skip
    """Of the first `count` matches."""
    matches, earned = scratch.matches, scratch.earned
    for match in range(count):
        earned[match] = 0
    for index in range(len(members) if count else 0):
        item, total = vertical.items[members[index]], 0
        bitmap, member = item.bitmap, members[index]
        for match in range(count):
            units = vertical.units[place_in(vertical, member, bitmap, unsigned(matches[match]))]
            earned[match] += units
            total += units
        member_units[index] += total
        measures.units += total
    top, net = measures.top_basket_units, 0
    for match in range(count):
        top = max(top, earned[match])
        net += vertical.nets[unsigned(matches[match])]
    measures.top_basket_units = top
    measures.basket_units += net


@helper
def _count_buyers(
    vertical: Vertical, customers: Array, count: int, scratch: _Scratch, measures: Any
) -> None:
    for index in range(count):
        customer = customers[vertical.baskets[scratch.matches[index]]]
        scratch.bought[customer] += 1
        measures.customers += scratch.bought[customer] == 1
        measures.top_customer_baskets = max(measures.top_customer_baskets, scratch.bought[customer])
    for index in range(count):
        scratch.bought[customers[vertical.baskets[scratch.matches[index]]]] = 0
