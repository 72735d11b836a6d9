"""Cutting the baskets of a range of items out of a batch of baskets."""

from collections.abc import Iterator, Sequence

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import LOWEST, Constraints
from duckhui.mining.coui.actions import KEEP
from duckhui.mining.coui.database import ProjectedDatabase
from duckhui.mining.coui.local_utility import Node
from duckhui.mining.coui.problem import ItemRange, Problem, make_scopes
from duckhui.mining.coui.projection import merge_transactions
from duckhui.mining.coui.ranking import rank_scope
from duckhui.mining.coui.state import SearchState
from duckhui.mining.coui.workspace import Workspace
from duckhui.mining.helpers import Array, unsigned
from duckhui.mining.itemsets import places_of, starts_of
from duckhui.mining.jit import kernel


def concatenate(parts: Sequence[Baskets]) -> Baskets:
    return Baskets(
        starts_of(
            np.concatenate([np.empty(0, np.int64), *(np.diff(part.starts) for part in parts)])
        ),
        np.concatenate([np.empty(0, np.uint32), *(part.items for part in parts)]),
        np.concatenate([np.empty(0, np.int64), *(part.units for part in parts)]),
        np.concatenate([np.empty(0, np.uint32), *(part.weights for part in parts)]),
    )


def select(batch: Baskets, rows: Array, ranks: Array, lowest_rank: int) -> Baskets:
    """These baskets, with only their items of `lowest_rank` and above. Empty ones are left out."""
    room = int((batch.starts[rows + 1] - batch.starts[rows]).sum()) + 1
    starts = np.zeros(len(rows) + 1, np.int64)
    cut = Baskets(starts, np.empty(room, np.uint32), np.empty(room, np.int64), batch.weights[rows])
    count = _select(batch, rows, ranks, lowest_rank, cut)
    lines = starts[count]
    used = (starts[: count + 1], cut.items[:lines], cut.units[:lines], cut.weights[:count])
    return Baskets(*(array if 2 * lines > room else array.copy() for array in used))


@kernel
def _select(batch: Baskets, rows: Array, ranks: Array, lowest_rank: int, cut: Baskets) -> int:
    top = count = 0
    for index in range(len(rows)):
        for line in range(batch.starts[rows[index]], batch.starts[rows[index] + 1]):
            item = batch.items[unsigned(line)]
            cut.items[unsigned(top)], cut.units[unsigned(top)] = item, batch.units[unsigned(line)]
            top += ranks[item] >= lowest_rank
        if top > cut.starts[count]:
            cut.starts[count + 1], cut.weights[count] = top, cut.weights[index]
            count += 1
    return count


def rows_by_range(batch: Baskets, range_of_item: Array) -> Iterator[tuple[int, Array]]:
    """Each range with the baskets that hold any of its items. Items of range -1 are in none."""
    ranges = range_of_item[batch.items]
    lines = np.flatnonzero(ranges >= 0)
    rows = np.repeat(np.arange(batch.size), np.diff(batch.starts))[lines]
    keys = np.sort(ranges[lines] << 32 | rows)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    for own in np.split(keys, np.flatnonzero(np.diff(keys >> 32)) + 1):
        if len(own):
            yield int(own[0] >> 32), own & 0xFFFFFFFF


@kernel
def add_volumes(batch: Baskets, ranks: Array, whole: bool, own: Array, volumes: Array) -> None:
    """Add to each rank the lines of its tree: its baskets from it on or, if asked, `whole`."""
    for basket in range(len(batch.weights)):
        length = 0
        for line in range(batch.starts[basket], batch.starts[basket + 1]):
            own[length] = ranks[batch.items[line]]
            length += own[length] >= 0
        for index in range(length):
            later = 0
            for other in range(length):
                later += own[other] >= own[index]
            volumes[own[index]] += length if whole else later


def merge_identical(baskets: Baskets, item_range: ItemRange) -> Baskets:
    """One basket for all that agree from the range's first item on, as in the COUI tree."""
    scopes, nothing = make_scopes([0], [baskets.size], [LOWEST], [1]), np.empty(0, np.int64)
    problem = Problem(baskets, scopes, Constraints(), nothing, item_range, False, False)
    space = SearchState(problem, np.zeros(1, np.int64), len(item_range.ranks), 0).space
    rows = space.scratch.rows[: _merge(problem, space)]
    lengths = (rows["stop"] - rows["first"]).astype(np.int64)
    places, (ranks, units, _) = places_of(rows["first"], lengths), space.root.database
    numbers = space.root.items["number"][ranks[places]]
    return Baskets(starts_of(lengths), numbers, units[places], rows["weight"].copy())


@kernel
def _merge(problem: Problem, space: Workspace) -> int:
    state, root, scratch = space.state[0], space.root, space.scratch
    count = rank_scope(problem, problem.scopes[0], space)
    for index in range(count):
        basket = root.baskets[index]
        while root.database.items[basket.live] < state.first_rank:
            basket.live += 1
    for item in range(state.item_count):
        scratch.actions[item], scratch.pairs[item].value = KEEP, item
    source = ProjectedDatabase(root.database.items, root.database.units, root.baskets)
    node = Node(0, count, 0, True)
    return merge_transactions(source, node, state.item_count, 1, scratch, root.database, 0)[1]
