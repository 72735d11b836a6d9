"""What the choice of bundles needs of one scope, whether its baskets are in memory or not."""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

import numpy as np

from duckhui.mining.baskets import Sales
from duckhui.mining.chance.measuring import COUNT, Measured, Measurer, Questions
from duckhui.mining.chance.pairs import count_pairs
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui import run as coui
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.pool import WorkerPool
from duckhui.mining.postings import Postings
from duckhui.runtime.budget import Budget

Chosen = TypeVar("Chosen")


class Scope(Protocol):
    row: Array  # one SCOPE

    @property
    def vertical(self) -> Vertical:
        """Only its items, classes and supports may be read, once pairs are counted."""

    def count_pairs(self) -> Iterator[tuple[Array, Array]]:
        """Those with `min_support`, and their supports."""

    def measure(self, questions: Questions) -> Measured: ...

    def tally(self, questions: Questions) -> Array:
        """Each itemset's support by class."""

    def search(self, constraints: Constraints, required: Array, pairs: Postings) -> Itemsets:
        """Among the itemsets whose every pair is given."""


def paired_items(pairs: Postings) -> Array:
    is_paired = np.diff(pairs.starts) > 0
    is_paired[pairs.baskets] = True
    return is_paired


class ScopeInMemory:
    def __init__(self, measurer: Measurer, row: Array, budget: Budget) -> None:
        self.row, self.vertical = row, measurer.vertical
        self._measurer, self._budget = measurer, budget

    def count_pairs(self) -> Iterator[tuple[Array, Array]]:
        return count_pairs(self._measurer.sales.baskets, self.vertical, self.row, self._budget)

    def measure(self, questions: Questions) -> Measured:
        return self._measurer.measure(self._here(questions))

    def tally(self, questions: Questions) -> Array:
        size = len(questions.asked)
        questions.asked["tally"], tallies = np.arange(size), self._measurer.blank_tallies(size)
        measured = Measured.blank(size, len(questions.items))
        self._measurer.run(COUNT, self._here(questions), measured, tallies)
        return tallies

    def _here(self, questions: Questions) -> Questions:
        questions.asked["first"], questions.asked["stop"] = self.row["first"], self.row["stop"]
        return questions

    def search(self, constraints: Constraints, required: Array, pairs: Postings) -> Itemsets:
        first, stop = self.row[["first", "stop"]][0]
        own, _ = self._measurer.sales.baskets.with_items(paired_items(pairs), first, stop)
        row = self.row.copy()
        row["first"], row["stop"] = 0, own.size
        item_count = len(self.vertical.local)
        return coui.mine(own, row, constraints, item_count, required, self._budget, pairs=pairs)


def in_each_scope(
    choose: Callable[[Scope, Budget], Chosen], item_count: int, sales: Sales, scopes: Array,
    budget: Budget,
) -> dict[int, Chosen]:  # fmt: skip
    """By place, for the scopes that have `min_support` baskets."""
    todo = np.flatnonzero(scopes["basket_count"] >= scopes["min_support"]).tolist()
    chosen: dict[int, Chosen] = {}
    # Either the threads share the scopes, or they share the search of the only one.
    threads = min(budget.threads, len(todo))
    waiting, pool = iter(todo), WorkerPool(budget)

    def work() -> None:
        own = budget.for_part(budget.threads // threads)
        vertical = Vertical.empty(sales.baskets, scopes["first"], scopes["stop"], item_count)
        measurer = Measurer(sales, vertical, own)
        for place in waiting:
            pool.check()
            scope = ScopeInMemory(measurer, scopes[place : place + 1].copy(), own)
            chosen[place] = choose(scope, own)
            budget.advance(1 / len(todo))

    pool.run([work] * threads, caller_works=False)
    return {place: chosen[place] for place in todo}
