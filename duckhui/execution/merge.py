"""Merging the itemsets of partitions, which are disjoint, into the result."""

import numpy as np

from duckhui.execution.counting import PieceCounter
from duckhui.execution.tasks import Search
from duckhui.mining.chance.measuring import Questions
from duckhui.mining.constraints import MAXIMAL, Constraints
from duckhui.mining.coui.maximal import keep_maximal
from duckhui.mining.coui.scores import scores_of
from duckhui.mining.coui.top_k import keep_best
from duckhui.mining.itemsets import Itemsets
from duckhui.runtime.budget import Budget


class Merger:
    def __init__(self, constraints: Constraints, min_score: int, budget: Budget) -> None:
        self.min_score = min_score  # for the next partition: top-k raises it
        self._constraints, self._budget = constraints, budget
        self._parts: list[Itemsets] = []
        self._rows = self._items = 0

    def add(self, itemsets: Itemsets) -> None:
        self._parts.append(itemsets)
        if top_k := self._constraints.top_k:
            self._parts = [
                best := keep_best(Itemsets.join(self._parts), top_k, self._constraints.measure)
            ]
            if best.size == top_k:
                self.min_score = int(scores_of(best, self._constraints.measure)[-1])
            return
        self._rows += itemsets.size
        self._items += len(itemsets.items)
        self._budget.check_results(self._rows, self._items, self._constraints.kind == MAXIMAL)

    def result(self) -> Itemsets:
        found = Itemsets.join(self._parts)
        if self._constraints.kind == MAXIMAL:
            found = keep_maximal(found, self._budget)
        self._budget.check_results(found.size, len(found.items))
        return found


def settle(found: Itemsets, search: Search, basket_count: int, counter: PieceCounter) -> Itemsets:
    """Those that pass the tests of `objectives/bond.py` and `objectives/rules.py`."""
    constraints = search.constraints
    if constraints.min_bond:
        asked = Questions.about(found.starts, found.items, is_covered=True)
        covered = counter.measure(asked).measures["covered"]
        found = found.take(np.flatnonzero(found.supports / covered >= constraints.min_bond))
    if not constraints.min_rule_confidence and not constraints.min_rule_lift:
        return found
    owners = np.repeat(np.arange(found.size), found.lengths)
    rules = found.take(owners)
    asked = Questions.about(rules.starts, rules.items, consequent=found.items, is_weighed=True)
    measured = counter.measure(asked)
    antecedents = measured.measures["antecedent_support"]
    consequents = measured.member_supports[rules.items == np.repeat(found.items, rules.lengths)]
    passes = rules.supports / antecedents >= constraints.min_rule_confidence
    passes &= (
        rules.supports * basket_count / (antecedents * consequents) >= constraints.min_rule_lift
    )
    if constraints.fixed_antecedent:
        passes &= ~np.isin(found.items, search.required)
    if constraints.consequent:
        passes &= found.items == constraints.consequent
    return found.take(np.unique(owners[passes]))
