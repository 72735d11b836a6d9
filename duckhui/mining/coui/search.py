"""The one search: depth first through the COUI trees, on an explicit stack, in short bursts."""

from typing import Any

from duckhui.mining.constraints import LOWEST, MAXIMAL, Constraints
from duckhui.mining.coui import (
    actions,
    criteria,
    local_utility,
    projection,
    subsets,
    subtree_utility,
)
from duckhui.mining.coui.database import NO_ITEM, ProjectedDatabase, Scratch
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.coui.workspace import Workspace, log_result
from duckhui.mining.helpers import Array, helper
from duckhui.mining.jit import kernel
from duckhui.mining.objectives.interface import Context, Itemset

# Why a burst ended.
FINISHED, PAUSED, NEEDS_ROOM, LOG_FULL = range(4)

_NODE_COST = 40  # of any node, in entries


@kernel
def run_burst(
    statistics: ItemStatistics,
    root: ProjectedDatabase,
    constraints: Constraints,
    kth_itemset: Array,
    space: Workspace,
    work: int,
) -> int:
    """Expand nodes until about `work` entries have been read. A later call carries on.

    The transactions of frame 0 are in `root`, which threads share.
    """
    stack, state = space.stack, space.state[0]
    while state.depth >= 0:
        frame = stack.frames[state.depth]
        if frame.next_branch == frame.branch_top:
            state.depth -= 1
            continue
        if work <= 0:
            return PAUSED
        if constraints.top_k > 0 and state.depth > 0:
            _bring_best_forward(stack.branches, frame)
        branch = stack.branches[frame.next_branch]
        if branch.bound < constraints.min_utility:  # Top-k has raised the threshold since.
            frame.next_branch = frame.next_branch + 1 if state.depth == 0 else frame.branch_top
            continue
        state.room_needed = max(frame.entry_top, frame.transaction_top) + branch.volume
        if state.room_needed > len(stack.database.items):
            return NEEDS_ROOM
        log = space.log
        if state.found == len(log.found) or state.logged_items + statistics.longest > len(
            log.items
        ):
            return LOG_FULL
        frame.next_branch += 1
        work -= branch.volume + _NODE_COST
        source = root if state.depth == 0 else stack.database
        if _expand(statistics, source, branch, constraints, kth_itemset, space):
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
    statistics: ItemStatistics,
    source: ProjectedDatabase,
    branch: Any,
    constraints: Constraints,
    kth_itemset: Array,
    space: Workspace,
) -> bool:
    """Visit the node of one branch. Returns whether it left a frame of children to visit."""
    stack, scratch, state = space.stack, space.scratch, space.state[0]
    parent, prefix = stack.frames[state.depth], stack.prefix
    state.logged_length = min(state.logged_length, parent.length)
    entered = parent.length
    if branch.item != NO_ITEM:
        prefix[entered] = branch.item
        entered += 1

    totals, length, extensions = _judge(
        statistics, source, branch, constraints, kth_itemset, space, entered
    )
    utility, row_count, entry_top = totals.utility, 0, parent.entry_top
    if extensions > 0 or (extensions == 0 and length > entered):
        shortest = (
            max(1, constraints.min_length - length) if extensions > 0 else statistics.longest + 1
        )
        utility, row_count, entry_top = projection.merge_transactions(
            source, branch, totals.touched, shortest, scratch, stack.database, entry_top
        )
    actions.rest_actions(scratch, totals.touched)
    if extensions < 0:
        return False
    itemset = Itemset(prefix, length, utility, totals.support)
    if (
        not _report(statistics, constraints, kth_itemset, space, itemset, row_count)
        or row_count == 0
    ):
        return False
    if branch.item != NO_ITEM and subsets.can_list(
        constraints, space, row_count, extensions, length
    ):
        subsets.list_subsets(statistics, constraints, space, row_count, length)
        return False

    frame = stack.frames[state.depth + 1]
    frame.next_branch = frame.branch_top = parent.branch_top
    frame.entry_top, frame.transaction_top, frame.length = entry_top, parent.transaction_top, length
    touched = subtree_utility.bound(
        stack.database, row_count, constraints.max_length - length, scratch
    )
    if branch.item == NO_ITEM:
        _keep_to_range(statistics, scratch, touched, prefix, length)
    subtree_utility.push(stack, frame, row_count, touched, constraints, scratch)
    local_utility.rest(scratch, touched)
    return True


@helper
def _judge(
    statistics: ItemStatistics,
    source: ProjectedDatabase,
    branch: Any,
    constraints: Constraints,
    kth_itemset: Array,
    space: Workspace,
    entered: int,
) -> tuple[Totals, int, int]:
    """Tally a node's items and settle their actions. Returns its totals and what `judge_items` does."""
    scratch, prefix = space.scratch, space.stack.prefix
    is_crowded = local_utility.is_crowded(statistics, branch, entered, constraints)
    if is_crowded:
        totals = local_utility.skim(source, branch, constraints, scratch)
    else:
        totals = local_utility.take(source, branch, entered, constraints, scratch)
    context = Context(constraints, statistics, statistics.items, statistics.postings, space.cover)
    length, extensions = actions.judge_items(
        statistics, constraints, branch.item, totals, context, scratch, prefix, entered
    )
    may_tie = len(kth_itemset) > 0 and not is_crowded
    if length > constraints.max_length:
        extensions = -1
    elif extensions > 0 and (
        length == constraints.max_length
        or (
            may_tie
            and criteria.can_only_lose_ties(
                statistics, constraints, kth_itemset, scratch, totals, prefix, length
            )
        )
    ):
        extensions = 0
    local_utility.rest(scratch, totals.touched)
    return totals, length, extensions


@helper
def _report(
    statistics: ItemStatistics,
    constraints: Constraints,
    kth_itemset: Array,
    space: Workspace,
    own: Itemset,
    row_count: int,
) -> bool:
    """Log a node's own itemset if it is wanted. Returns whether any below it can be."""
    # With one row left, a maximal search first tries the whole of it, which outdoes its parts.
    for whole_row in range(1 if constraints.kind == MAXIMAL and row_count == 1 else 0, -1, -1):
        itemset = own
        if whole_row:
            itemset = _with_row(space.stack.database, space.scratch.rows[0], own.items, own.length)
        context = Context(
            constraints, statistics, statistics.items, statistics.postings, space.cover
        )
        wanted = criteria.is_wanted(statistics, context, kth_itemset, space.scratch.values, itemset)
        if wanted:
            log_result(statistics, itemset, space.log, space.state[0])
        if wanted and whole_row:
            return False
    return True


@helper
def _keep_to_range(
    statistics: ItemStatistics, scratch: Scratch, touched: int, prefix: Array, length: int
) -> None:
    """Rule out the trees whose itemsets belong to another range of items."""
    lowest = len(statistics.items)
    for index in range(length):
        lowest = min(lowest, prefix[index])
    for index in range(touched):
        item = scratch.touched[index]
        if not statistics.first_rank <= min(lowest, item) < statistics.stop_rank:
            scratch.tallies[item].bound = LOWEST


@helper
def _with_row(database: ProjectedDatabase, row: Any, prefix: Array, length: int) -> Itemset:
    utility, support = row.prefix_utility, row.weight + 0  # As wide as any other support.
    for entry in range(row.live, row.stop):
        prefix[length] = database.items[entry]
        length += 1
        utility += database.units[entry]
    return Itemset(prefix, length, utility, support)
