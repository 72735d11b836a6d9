"""Mining one partition: the baskets of a range of items in, that range's itemsets out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from duckhui.execution.pieces import pieces
from duckhui.execution.scratch import Selection
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import LOWEST, Constraints
from duckhui.mining.coui import run as coui
from duckhui.mining.coui.actions import KEEP
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import Node
from duckhui.mining.coui.problem import WHOLE, ItemRange, Problem, make_scopes
from duckhui.mining.coui.projection import merge_transactions
from duckhui.mining.coui.ranking import rank_scope
from duckhui.mining.coui.scores import scores_of
from duckhui.mining.coui.state import SearchState
from duckhui.mining.coui.workspace import Workspace
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, places_of, starts_of
from duckhui.mining.jit import kernel
from duckhui.mining.postings import NO_POSTINGS, Postings
from duckhui.runtime.budget import Budget


class Search(NamedTuple):
    """All that a search needs besides its baskets."""

    constraints: Constraints
    item_count: int
    required: Array
    pairs: Postings = NO_POSTINGS

    def run(
        self, baskets: Baskets, scopes: Array, budget: Budget, codes: Array | None = None,
        item_range: ItemRange = WHOLE,
    ) -> Itemsets:  # fmt: skip
        constraints = self.constraints._replace(has_item_range=len(item_range.ranks) > 0)
        return coui.mine(
            baskets, scopes, constraints, self.item_count, self.required, budget, codes, item_range,
            self.pairs,
        )  # fmt: skip

    def leading_to(
        self, consequents: Array, mine: Callable[["Search"], Itemsets], budget: Budget
    ) -> Itemsets:
        """One search for each consequent, which visits only its baskets. Two may find one itemset."""
        parts, rows, items = [], 0, 0
        for number in consequents[consequents > 0].tolist():
            constraints = self.constraints._replace(consequent=number, fixed_antecedent=False)
            own = self._replace(constraints=constraints, required=np.append(self.required, number))
            with budget.share(1 / len(consequents)):
                parts.append(mine(own))
            rows, items = rows + parts[-1].size, items + len(parts[-1].items)
            budget.check_results(rows, items, provisional=True)
        return Itemsets.join(parts)

    def of_all(
        self, baskets: Baskets, scope: Array, budget: Budget, item_range: ItemRange = WHOLE
    ) -> Itemsets:
        """These baskets are all that is left of the scope."""
        scope = scope.copy()
        scope["first"], scope["stop"] = 0, baskets.size
        return self.run(baskets, scope, budget, item_range=item_range)


def mine_promising(
    search: Search, scope: Array, baskets: Selection, is_promising: Array, budget: Budget
) -> Itemsets:
    kept = (
        p.baskets.with_items(is_promising, 0, p.baskets.size)[0] for p in pieces(baskets, 0, budget)
    )
    return search.of_all(Baskets.join(list(kept)), scope, budget)


def estimate_kth(
    search: Search, scope: Array, baskets: Selection, is_promising: Array, lines: int,
    basket_count: int, budget: Budget,
) -> int:  # fmt: skip
    """The k-th score of a sample, scaled up, or zero. A piece is a sample, as a hash chose it."""
    sample = next(pieces(baskets, lines, budget)).baskets
    scope, fraction = scope.copy(), int(sample.weights.sum()) / basket_count
    scope["basket_count"] = np.ceil(scope["basket_count"] * fraction)
    for threshold in ("min_utility", "min_support"):
        scope[threshold] = np.ceil(scope[threshold] * fraction).clip(min=1)
    best = search.of_all(sample.with_items(is_promising, 0, sample.size)[0], scope, budget)
    is_full = best.size == search.constraints.top_k
    scores = scores_of(best, search.constraints.measure)
    return min(int(scores.min() / fraction), -LOWEST - 1) if is_full else 0


def mine_range(
    search: Search, scope: Array, baskets: Selection, item_range: ItemRange, capacity: int,
    budget: Budget,
) -> Itemsets | int:  # fmt: skip
    """The itemsets whose item of lowest rank is in the range, or that rank if its tree is too large."""
    parts, lines = [], 0
    for piece in pieces(baskets, capacity // 2, budget):
        parts.append(piece.baskets)
        lines += len(piece.baskets.items)
        if lines > capacity and item_range.stop_rank == item_range.first_rank + 1:
            parts = [_merge_identical(Baskets.join(parts), search.item_count)]
            lines = len(parts[0].items)
            if 2 * lines > capacity and parts[0].size > 1:
                return item_range.first_rank
    loaded = Baskets.join(parts)
    del parts
    return search.of_all(loaded, scope, budget, item_range)


def _merge_identical(baskets: Baskets, item_count: int) -> Baskets:
    """One basket for all that have the same items, as in the COUI tree."""
    scopes, nothing = make_scopes([0], [baskets.size], [LOWEST], [1]), np.empty(0, np.int64)
    problem = Problem(baskets, scopes, Constraints(), nothing, WHOLE, False, False)
    space = SearchState(problem, np.zeros(1, np.int64), item_count, 0).space
    rows = space.scratch.rows[: _merge(problem, space)]
    lengths = (rows["stop"] - rows["first"]).astype(np.int64)
    places, (ranks, units, _) = places_of(rows["first"], lengths), space.root.database
    numbers = space.root.items["number"][ranks[places]]
    return Baskets(starts_of(lengths), numbers, units[places], rows["weight"].copy())


@kernel
def _merge(problem: Problem, space: Workspace) -> int:
    state, root, scratch = space.state[0], space.root, space.scratch
    count = rank_scope(problem, problem.scopes[0], space)
    for item in range(state.item_count):
        scratch.actions[item], scratch.pairs[item].value = KEEP, item
    source = ProjectedDatabase(root.database.items, root.database.units, root.baskets)
    node = Node(0, count, 0, False)
    return merge_transactions(source, node, state.item_count, 1, scratch, root.database, 0)[1]
