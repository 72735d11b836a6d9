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
from duckhui.mining.coui.criteria import Itemset
from duckhui.mining.coui.database import NO_ITEM, Forest, Scratch
from duckhui.mining.coui.local_utility import Totals
from duckhui.mining.coui.ranking import Census
from duckhui.mining.coui.workspace import Workspace, log_result
from duckhui.mining.jit import Array, helper, kernel

# Why a burst ended.
FINISHED, PAUSED, NEEDS_ROOM, LOG_FULL = range(4)

_NODE_COST = 40  # of any node, in entries


@kernel
def run_burst(
    census: Census,
    root: Forest,
    constraints: Constraints,
    rival: Array,
    space: Workspace,
    work: int,
) -> int:
    """Expand nodes until about `work` entries have been read. A later call carries on.

    The suffixes of frame 0 are in `root`, which threads share.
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
        state.room_needed = max(frame.entry_top, frame.suffix_top) + branch.volume
        if state.room_needed > len(stack.forest.items):
            return NEEDS_ROOM
        log = space.log
        if state.found == len(log.found) or state.logged_items + census.longest > len(log.items):
            return LOG_FULL
        frame.next_branch += 1
        work -= branch.volume + _NODE_COST
        source = root if state.depth == 0 else stack.forest
        if _expand(census, source, branch, constraints, rival, space):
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
    census: Census,
    source: Forest,
    branch: Any,
    constraints: Constraints,
    rival: Array,
    space: Workspace,
) -> bool:
    """Visit the node of one branch. Returns whether it left a frame of children to visit."""
    stack, scratch, state = space.stack, space.scratch, space.state[0]
    parent, path = stack.frames[state.depth], stack.path
    state.logged_length = min(state.logged_length, parent.length)
    entered = parent.length
    if branch.item != NO_ITEM:
        path[entered] = branch.item
        entered += 1

    totals, length, extensions = _judge(census, source, branch, constraints, rival, space, entered)
    utility, row_count, entry_top = totals.utility, 0, parent.entry_top
    if extensions > 0 or (extensions == 0 and length > entered):
        shortest = max(1, constraints.min_length - length) if extensions > 0 else census.longest + 1
        utility, row_count, entry_top = projection.merge_suffixes(
            source, branch, totals.touched, shortest, scratch, stack.forest, entry_top
        )
    actions.rest_fates(scratch, totals.touched)
    if extensions < 0:
        return False
    itemset = Itemset(path, length, utility, totals.support)
    if not _report(census, constraints, rival, space, itemset, row_count) or row_count == 0:
        return False
    if branch.item != NO_ITEM and subsets.can_list(
        constraints, space, row_count, extensions, length
    ):
        subsets.list_subsets(census, constraints, space, row_count, length)
        return False

    frame = stack.frames[state.depth + 1]
    frame.next_branch = frame.branch_top = parent.branch_top
    frame.entry_top, frame.suffix_top, frame.length = entry_top, parent.suffix_top, length
    touched = subtree_utility.bound(
        stack.forest, row_count, constraints.max_length - length, scratch
    )
    if branch.item == NO_ITEM:
        _keep_to_range(census, scratch, touched, path, length)
    subtree_utility.push(stack, frame, row_count, touched, constraints, scratch)
    local_utility.rest(scratch, touched)
    return True


@helper
def _judge(
    census: Census, source: Forest, branch: Any, constraints: Constraints, rival: Array, space: Workspace,
    entered: int,
) -> tuple[Totals, int, int]:  # fmt: skip
    """Tally a node's items and settle their fates. Returns its totals and what `judge_items` does."""
    scratch, path = space.scratch, space.stack.path
    is_crowded = local_utility.is_crowded(census, branch, entered, constraints)
    if is_crowded:
        totals = local_utility.skim(source, branch, constraints, scratch)
    else:
        totals = local_utility.take(source, branch, entered, constraints, scratch)
    company = criteria.company_of(census, constraints, space.cover, path, entered)
    length, extensions = actions.judge_items(
        census, constraints, branch.item, totals, company, scratch, path, entered
    )
    may_tie = len(rival) > 0 and not is_crowded
    if length > constraints.max_length:
        extensions = -1
    elif extensions > 0 and (
        length == constraints.max_length
        or (may_tie
            and criteria.can_only_lose_ties(census, constraints, rival, scratch, totals, path, length))
    ):  # fmt: skip
        extensions = 0
    local_utility.rest(scratch, totals.touched)
    return totals, length, extensions


@helper
def _report(
    census: Census,
    constraints: Constraints,
    rival: Array,
    space: Workspace,
    own: Itemset,
    row_count: int,
) -> bool:
    """Log a node's own itemset if it is wanted. Returns whether any below it can be."""
    # With one row left, a maximal search first tries the whole of it, which outdoes its parts.
    for whole_row in range(1 if constraints.kind == MAXIMAL and row_count == 1 else 0, -1, -1):
        itemset = own
        if whole_row:
            itemset = _with_row(space.stack.forest, space.scratch.rows[0], own.path, own.length)
        together = criteria.holds_together(census, constraints, space.cover, itemset)
        wanted = together and criteria.is_wanted(
            census, constraints, rival, space.scratch.values, itemset
        )
        if wanted:
            log_result(census, itemset, space.log, space.state[0])
        if wanted if whole_row else not together:
            return False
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
def _with_row(forest: Forest, row: Any, path: Array, length: int) -> Itemset:
    utility, support = row.path_utility, row.weight + 0  # As wide as any other support.
    for entry in range(row.live, row.stop):
        path[length] = forest.items[entry]
        length += 1
        utility += forest.units[entry]
    return Itemset(path, length, utility, support)
