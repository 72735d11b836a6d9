"""The start of a scope: unpromising items are dropped, and the rest ranked by rising TWU."""

from typing import Any

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import AVERAGE, CLOSED, MAXIMAL, SUPPORT
from duckhui.mining.coui.problem import Problem
from duckhui.mining.coui.scores import start_thresholds
from duckhui.mining.coui.workspace import Root, Scratch, Workspace
from duckhui.mining.helpers import Array, helper, signed, unsigned
from duckhui.mining.postings import count_holding_any
from duckhui.mining.sorting import place_in_order, sort_pairs


@helper
def rank_scope(problem: Problem, scope: Any, space: Workspace) -> int:
    """Fill the root with each basket that holds all required items. Returns how many they are."""
    state, root, scratch = space.state[0], space.root, space.scratch
    start_thresholds(state, scope, problem.constraints)
    state.basket_count = scope.basket_count
    seen = _weigh(problem, scope, space.weighed, scratch, state)
    _rank_items(problem, seen, space.weighed, root.items, scratch, state)
    for rank in range(state.item_count):
        space.ranks[root.items[rank].number] = rank + 1
    if problem.needs_postings:
        count_holding_any(root.postings, space.cover, scratch.touched, 0)  # Forget the last scope.
        _list_postings(problem.baskets, scope, space.ranks, root, state.item_count)
    count = _sort_baskets(problem.baskets, scope, space.ranks, scratch, root)
    for rank in range(state.item_count):
        space.ranks[root.items[rank].number] = 0
    return count


@helper
def _weigh(problem: Problem, scope: Any, weighed: Array, scratch: Scratch, state: Any) -> int:
    """Sum each item's support, and its TWU over the baskets that hold every required item.

    Returns the number of items, which are in `scratch.touched`. Those baskets get a code of 1.
    """
    starts, items, units, weights = problem.baskets
    required_count, seen, longest = len(problem.required), 0, 0
    for index in range(required_count):
        weighed[problem.required[index]].required = True
    for basket in range(scope.first, scope.stop):
        first, stop = unsigned(starts[basket]), unsigned(starts[basket + 1])
        longest = max(longest, signed(stop - first))
        transaction_utility = held = 0
        if problem.constraints.measure == AVERAGE:  # No average passes the largest line.
            for line in range(first, stop):
                transaction_utility = max(transaction_utility, units[line])
        else:
            for line in range(first, stop):
                transaction_utility += max(units[line], 0)
        for line in range(first, stop if required_count else first):
            held += weighed[items[line]].required
        scratch.codes[basket - scope.first] = held == required_count
        if held < required_count:
            transaction_utility = 0
        weight = weights[basket]
        for line in range(first, stop):
            item = weighed[items[line]]
            if item.support == 0:
                scratch.touched[seen] = items[line]
                seen += 1
            item.support += weight
            item.twu += transaction_utility
            if units[line] < 0:
                item.loses = True
    state.longest = longest
    return seen


@helper
def _rank_items(
    problem: Problem, seen: int, weighed: Array, items: Array, scratch: Scratch, state: Any
) -> None:
    constraints, item_range = problem.constraints, problem.item_range
    is_partition = len(item_range.ranks) > 0
    least = state.min_score if constraints.measure == AVERAGE else state.min_utility
    count = required = 0
    for index in range(seen):
        number = scratch.touched[index]
        item = weighed[number]
        if item.twu >= least and item.support >= state.min_support:
            pair = scratch.pairs[count]
            pair.key, pair.value = item.twu, number
            if is_partition:
                pair.key = item_range.ranks[number]
            elif constraints.min_bond > 0:
                # Common items use up the bond. Once they are chosen, the rest is bounded tightly.
                pair.key = -signed(item.support)
            elif constraints.measure == SUPPORT:
                pair.key = item.support
            count += 1
            required += item.required
    state.item_count = count if required == len(problem.required) else 0
    sort_pairs(scratch.pairs, state.item_count)
    state.first_rank = state.stop_rank = 0
    for rank in range(state.item_count):
        key, number = scratch.pairs[rank].key, scratch.pairs[rank].value
        ranked, item = items[rank], weighed[number]
        ranked.number, ranked.required = number, item.required
        ranked.support = item_range.supports[number] if is_partition else item.support
        ranked.rarity = state.basket_count / ranked.support
        # With dominance, adding an item that never loses, in the same baskets, gives a result too.
        outdoes = constraints.kind == MAXIMAL and problem.has_dominance and not item.loses
        ranked.closes = constraints.kind == CLOSED or outdoes
        state.first_rank += key < item_range.first_rank
        state.stop_rank += key < item_range.stop_rank
    for index in range(seen):
        item = weighed[scratch.touched[index]]
        item.twu, item.support, item.loses = 0, 0, False


@helper
def _list_postings(baskets: Baskets, scope: Any, ranks: Array, root: Root, item_count: int) -> None:
    starts, top = root.postings.starts, 0
    for rank in range(item_count + 1):
        starts[rank] = 0
    for line in range(baskets.starts[scope.first], baskets.starts[scope.stop]):
        if ranks[baskets.items[line]] > 0:
            starts[ranks[baskets.items[line]] - 1] += 1
    for rank in range(item_count + 1):
        top += starts[rank]
        starts[rank] = top
    for basket in range(scope.stop - 1, scope.first - 1, -1):
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            rank = ranks[baskets.items[line]] - 1
            if rank >= 0:
                starts[rank] -= 1
                root.postings.baskets[starts[rank]] = basket - scope.first


@helper
def _sort_baskets(baskets: Baskets, scope: Any, ranks: Array, scratch: Scratch, root: Root) -> int:
    top = count = 0
    for basket in range(scope.first, scope.stop):
        if scratch.codes[basket - scope.first] == 0:
            continue
        length = remaining = 0
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            rank, units = ranks[baskets.items[unsigned(line)]] - 1, baskets.units[unsigned(line)]
            scratch.touched[unsigned(length)], scratch.values[unsigned(length)] = rank, units
            length += rank >= 0
            remaining += max(units, 0) if rank >= 0 else 0
        if length == 0:
            continue
        unsorted = scratch.touched, scratch.values, scratch.pairs
        place_in_order(unsorted, length, root.database.items, root.database.units, top)
        own = root.baskets[count]
        own.first, own.live, own.stop = top, top, top + length
        own.prefix_utility, own.remaining_utility = 0, remaining
        own.weight = baskets.weights[basket]
        count += 1
        top += length
    return count
