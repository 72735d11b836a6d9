"""The one search: depth first through the COUI trees, on an explicit stack, in short bursts."""

from typing import Any, NamedTuple

import numpy as np

from duckhui.mining import criteria, node, projection
from duckhui.mining.criteria import Itemset
from duckhui.mining.goal import ALL, LOWEST, MAXIMAL, Goal
from duckhui.mining.jit import Array, helper, kernel
from duckhui.mining.layout import NO_ITEM, Forest, Log, Scratch, Stack
from duckhui.mining.postings import Cover
from duckhui.mining.ranking import Census

# Why a burst ended.
FINISHED, PAUSED, NEEDS_ROOM, LOG_FULL = range(4)

_NODE_COST = 40  # of any node, in entries
_LONGEST_LISTED = 12  # items in a row whose subsets are listed directly


class Workspace(NamedTuple):
    """Everything that one thread writes to."""

    stack: Stack
    scratch: Scratch
    cover: Cover
    log: Log
    state: Array  # one STATE


@kernel
def run_burst(
    census: Census, root: Forest, goal: Goal, rival: Array, space: Workspace, budget: int
) -> int:
    """Expand nodes until about `budget` entries have been read. A later call carries on.

    The suffixes of frame 0 are in `root`, which threads share.
    """
    stack, state = space.stack, space.state[0]
    while state.depth >= 0:
        frame = stack.frames[state.depth]
        if frame.next_branch == frame.branch_top:
            state.depth -= 1
            continue
        if budget <= 0:
            return PAUSED
        if goal.top_k > 0 and state.depth > 0:
            _bring_best_forward(stack.branches, frame)
        branch = stack.branches[frame.next_branch]
        if branch.bound < goal.min_utility:  # Top-k has raised the threshold since.
            frame.next_branch = frame.next_branch + 1 if state.depth == 0 else frame.branch_top
            continue
        state.room_needed = max(frame.entry_top, frame.suffix_top) + branch.volume
        if state.room_needed > len(stack.forest.items):
            return NEEDS_ROOM
        log = space.log
        if state.found == len(log.found) or state.logged_items + census.longest > len(log.items):
            return LOG_FULL
        frame.next_branch += 1
        budget -= branch.volume + _NODE_COST
        source = root if state.depth == 0 else stack.forest
        if _expand(census, source, branch, goal, rival, space):
            state.depth += 1
    return FINISHED


@helper
def _bring_best_forward(branches: Array, frame: Any) -> None:
    """Top-k takes the most promising child first, so that its threshold rises early."""
    best = frame.next_branch
    for index in range(best + 1, frame.branch_top):
        if branches[index].bound > branches[best].bound:
            best = index
    one, other = branches[frame.next_branch], branches[best]
    one.bound, other.bound = other.bound, one.bound
    one.volume, other.volume = other.volume, one.volume
    one.item, other.item = other.item, one.item
    one.first, other.first = other.first, one.first
    one.stop, other.stop = other.stop, one.stop


@helper
def _expand(
    census: Census, source: Forest, branch: Any, goal: Goal, rival: Array, space: Workspace
) -> bool:
    """Visit the node of one branch. Returns whether it left a frame of children to visit."""
    stack, scratch, state = space.stack, space.scratch, space.state[0]
    parent, path = stack.frames[state.depth], stack.path
    state.logged_length = min(state.logged_length, parent.length)
    entered = parent.length
    if branch.item != NO_ITEM:
        path[entered] = branch.item
        entered += 1

    totals = node.tally_items(source, branch, entered, goal, scratch)
    company = criteria.company_of(census, goal, space.cover, path, entered)
    length, extensions = node.judge_items(
        census, goal, branch.item, totals, company, scratch, path, entered
    )
    room = goal.max_length - length
    if extensions > 0 and (
        room == 0
        or (len(rival) > 0
            and criteria.can_only_lose_ties(census, goal, rival, scratch, totals, path, length))
    ):  # fmt: skip
        extensions = 0
    node.rest_tallies(scratch, totals.touched)
    if extensions < 0 or room < 0:
        return False

    utility, row_count, entry_top = totals.utility, 0, parent.entry_top
    if extensions > 0 or length > entered:
        shortest = max(1, goal.min_length - length) if extensions > 0 else census.longest + 1
        utility, row_count, entry_top = projection.merge_suffixes(
            source, branch, totals.touched, shortest, scratch, stack.forest, entry_top
        )

    # With one row left, a maximal search first tries the whole of it, which outdoes its parts.
    for whole_row in range(1 if goal.kind == MAXIMAL and row_count == 1 else 0, -1, -1):
        itemset = Itemset(path, length, utility, totals.support)
        if whole_row:
            itemset = _with_row(stack.forest, scratch.rows[0], path, length)
        together = criteria.holds_together(census, goal, space.cover, itemset)
        wanted = together and criteria.is_wanted(census, goal, rival, scratch.values, itemset)
        if wanted:
            _log_result(census, itemset, space.log, state)
        if wanted if whole_row else not together:
            return False
    if row_count == 0:
        return False
    if row_count == 1 and branch.item != NO_ITEM and _can_list_subsets(goal, space, length):
        _list_subsets(census, goal, space, length)
        return False

    frame = stack.frames[state.depth + 1]
    frame.next_branch = frame.branch_top = parent.branch_top
    frame.entry_top, frame.suffix_top, frame.length = entry_top, parent.suffix_top, length
    touched = projection.bound_children(stack.forest, row_count, room, scratch)
    if branch.item == NO_ITEM:
        _keep_to_range(census, scratch, touched, path, length)
    projection.push_children(stack, frame, row_count, touched, goal, scratch)
    node.rest_tallies(scratch, touched)
    return True


@helper
def _keep_to_range(
    census: Census, scratch: Scratch, touched: int, path: Array, length: int
) -> None:
    """Rule out the trees whose itemsets belong to another range of items."""
    lowest = len(census.items)
    for index in range(length):
        lowest = min(lowest, path[index])
    for index in range(touched):
        item = scratch.touched[index]
        if not census.first_rank <= min(lowest, item) < census.stop_rank:
            scratch.tallies[item].bound = LOWEST


@helper
def _can_list_subsets(goal: Goal, space: Workspace, length: int) -> bool:
    """Is the one row so short that the log has room for all its subsets, and utility the only test?"""
    row, state, log = space.scratch.rows[0], space.state[0], space.log
    size = np.int64(row.stop - row.live)
    ratios = goal.min_lift + goal.min_bond + goal.min_all_confidence
    if size > _LONGEST_LISTED or goal.kind != ALL or goal.top_k > 0:
        return False
    return (
        ratios + goal.min_rule_confidence + goal.min_rule_lift == 0
        and state.found + (1 << size) <= len(log.found)
        and state.logged_items + length + (1 << size) <= len(log.items)
    )


@helper
def _list_subsets(census: Census, goal: Goal, space: Workspace, length: int) -> None:
    """Below a node with one row, all nodes have the same baskets: only their sums differ.

    Dense data has most of its results here, where they need no tallies and no copies.
    """
    row, state, path = space.scratch.rows[0], space.state[0], space.stack.path
    items = space.stack.forest.items[row.live : row.stop]
    units = space.stack.forest.units[row.live : row.stop]
    gains_from, picks = space.scratch.values, space.scratch.touched
    gains_from[len(items)] = 0
    for place in range(len(items) - 1, -1, -1):
        gains_from[place] = gains_from[place + 1] + max(units[place], 0)
    utility, support = row.path_utility, row.weight
    picked = place = 0
    while True:
        can_grow = place < len(items) and length + picked < goal.max_length
        if can_grow and utility + gains_from[place] >= goal.min_utility:
            state.logged_length = min(state.logged_length, length + picked)
            picks[picked], path[length + picked] = place, items[place]
            utility += units[place]
            picked += 1
            if utility >= goal.min_utility and length + picked >= goal.min_length:
                _log_result(
                    census, Itemset(path, length + picked, utility, support), space.log, state
                )
        elif picked == 0:
            return
        else:
            picked -= 1
            place = picks[picked]
            utility -= units[place]
        place += 1


@helper
def _with_row(forest: Forest, row: Any, path: Array, length: int) -> Itemset:
    utility, support = row.path_utility, row.weight + 0  # As wide as any other support.
    for entry in range(row.live, row.stop):
        path[length] = forest.items[entry]
        length += 1
        utility += forest.units[entry]
    return Itemset(path, length, utility, support)


@helper
def _log_result(census: Census, itemset: Itemset, log: Log, state: Any) -> None:
    found = log.found[state.found]
    found.utility, found.support = itemset.utility, itemset.support
    found.shared, found.length = state.logged_length, itemset.length
    for index in range(state.logged_length, itemset.length):
        log.items[state.logged_items] = census.items[itemset.path[index]].number
        state.logged_items += 1
    state.found += 1
    state.logged_length = itemset.length
    state.result_items += itemset.length
