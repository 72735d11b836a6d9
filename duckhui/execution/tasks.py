"""Mining one partition: the baskets of a range of items in, that range's itemsets out."""

from collections.abc import Iterable
from typing import NamedTuple

from duckhui.errors import LimitError
from duckhui.execution import batches
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui import run as coui
from duckhui.mining.coui.problem import ItemRange, make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets
from duckhui.runtime.budget import Budget


class Task(NamedTuple):
    """All that mining a partition needs besides its baskets. It can be pickled."""

    item_range: ItemRange
    constraints: Constraints
    min_utility: int
    min_support: int
    required: Array
    basket_count: int
    capacity: int  # lines that may be in memory at once


def mine_partition(task: Task, baskets: Iterable[Baskets], budget: Budget) -> Itemsets:
    """The itemsets whose item of lowest rank is in the range."""
    ranks, _, first, stop = task.item_range
    constraints = task.constraints._replace(has_item_range=first > 0 or stop <= int(ranks.max()))
    loaded = _load(task, baskets)
    scopes = make_scopes([0], [loaded.size], [task.min_utility], [task.min_support])
    scopes["basket_count"] = task.basket_count
    return coui.mine(
        loaded, scopes, constraints, len(ranks), task.required, budget, item_range=task.item_range
    )


def _load(task: Task, baskets: Iterable[Baskets]) -> Baskets:
    parts, lines = [], 0
    for batch in baskets:
        parts.append(batch)
        lines += len(batch.items)
        if lines > task.capacity:  # One item is in a great many baskets.
            parts = [batches.merge_identical(batches.concatenate(parts), task.item_range)]
            lines = len(parts[0].items)
            if lines > 0.9 * task.capacity:
                raise LimitError(
                    "The baskets of one item, even merged, are more than memory_limit can hold: "
                    "raise it or the threshold, or leave the commonest items out with excluding."
                )
    return batches.concatenate(parts)
