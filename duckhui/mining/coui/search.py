"""The one search: depth first through the COUI trees, on an explicit stack, in short bursts."""

from typing import Any

from duckhui.mining.constraints import ALL, AVERAGE, LOWEST, SUPPORT, TOTAL, UNLIMITED
from duckhui.mining.coui import (
    actions,
    antichains,
    average_utility,
    local_utility,
    projection,
    subsets,
    subtree_utility,
    ties,
)
from duckhui.mining.coui.actions import LAST_IN_ORDER, Verdict
from duckhui.mining.coui.database import NO_ITEM, ROOT, ProjectedDatabase
from duckhui.mining.coui.local_utility import Node, Totals
from duckhui.mining.coui.problem import FIRST, GREEDY, LAST, Problem
from duckhui.mining.coui.ranking import rank_scope
from duckhui.mining.coui.scores import raise_threshold
from duckhui.mining.coui.workspace import Workspace
from duckhui.mining.helpers import Array, helper, signed
from duckhui.mining.jit import kernel
from duckhui.mining.objectives.interface import Context, Itemset
from duckhui.mining.sorting import sort_pairs

# Why a burst ended.
FINISHED, PAUSED, NEEDS_ROOM, LOG_FULL = range(4)

_NODE_COST = 40  # of any node, in entries
_CROWD = 32  # transactions


@kernel
def run_burst(problem: Problem, space: Workspace, work: int) -> int:
    """Search until about `work` entries have been read. A later call carries on."""
    stack, state, constraints = space.stack, space.state[0], problem.constraints
    context = Context(
        constraints, state, space.root.items, space.root.postings, space.cover, problem.pairs
    )
    while True:
        scope = problem.scopes[state.scope]
        if state.depth >= 0:  # Threads pass their thresholds to each other through the scope.
            if scope.min_score > state.min_score:
                raise_threshold(state, scope.min_score, constraints)
            elif scope.min_score < state.min_score:
                scope.min_score = state.min_score
        elif state.next_scope == state.stop_scope:
            return FINISHED
        if work <= 0:
            return PAUSED
        if state.depth < 0:
            work -= _start_scope(problem, space)
            continue
        frame = stack.frames[state.depth]
        if space.listing[0].is_running:
            if subsets.is_full(space.log, state):
                return LOG_FULL
            work = subsets.list_subsets(context, frame, space, work)
            continue
        if problem.round == FIRST and constraints.top_k > 0 and problem.has_dominance:
            scope.is_hard |= state.easy_work < 0
            if scope.is_hard:
                state.depth = -1
                continue
        if frame.next_branch == frame.branch_top:
            _leave(space, constraints.top_k > 0)
            continue
        if state.depth > ROOT and constraints.top_k > 0 and not frame.is_in_order:
            _bring_best_forward(stack.branches, frame)
        branch = stack.branches[frame.next_branch]
        if branch.bound < state.min_score or branch.first == branch.stop:
            is_best = state.depth > ROOT and constraints.top_k > 0 and not frame.is_in_order
            is_last = is_best and branch.bound < state.min_score
            frame.next_branch = frame.branch_top if is_last else frame.next_branch + 1
            if state.depth > ROOT:
                stack.ceilings[branch.item] = branch.bound
            continue
        state.room_needed = max(frame.entry_top, frame.transaction_top) + branch.volume
        if state.depth >= ROOT and state.room_needed > len(stack.database.items):
            return NEEDS_ROOM
        frame.next_branch += 1
        work -= branch.volume + _NODE_COST
        state.easy_work -= branch.volume if _has_long_rows(problem, branch) else branch.volume >> 4
        _expand(problem, context, branch, space)
        state.depth += 1


@helper
def _has_long_rows(problem: Problem, branch: Any) -> bool:
    return bool(branch.volume >= problem.long_row * signed(branch.stop - branch.first))


@helper
def _start_scope(problem: Problem, space: Workspace) -> int:
    """Returns the work that it took."""
    state = space.state[0]
    state.scope = space.todo[state.next_scope]
    state.next_scope += 1
    scope = problem.scopes[state.scope]
    state.heap_size, state.ties, state.kth_score = 0, 0, LOWEST
    lines = problem.baskets.starts[scope.stop] - problem.baskets.starts[scope.first]
    state.easy_work = problem.easy_work * (lines + 1000) if problem.round == FIRST else -1
    frame, branch = space.stack.frames[0], space.stack.branches[0]
    branch.item, branch.bound, branch.volume = NO_ITEM, UNLIMITED, lines
    branch.first, branch.stop = 0, rank_scope(problem, scope, space)
    frame.next_branch, frame.branch_top, frame.is_by_rank = 0, 1, True
    state.depth = 0
    return signed(lines) + _NODE_COST


@helper
def _leave(space: Workspace, is_top_k: bool) -> None:
    """Go back to the parent, and note what the finished branch can earn at most."""
    stack, state = space.stack, space.state[0]
    best = stack.frames[state.depth].best_utility
    state.depth -= 1
    if state.depth < ROOT:
        return
    parent = stack.frames[state.depth]
    parent.best_utility = max(parent.best_utility, best)
    branch = stack.branches[parent.next_branch - 1]
    # Top-k does not report an itemset that loses a tie.
    ceiling = min(branch.bound, max(best, state.min_utility - 1 + is_top_k))
    if state.depth == ROOT:
        space.root.items[branch.item].ceiling = ceiling
    else:
        stack.ceilings[branch.item] = ceiling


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
def _expand(problem: Problem, context: Context, branch: Any, space: Workspace) -> None:
    """Visit the node of one branch: fill the next frame with its children, and start its listing."""
    stack, root, scratch, state = space.stack, space.root, space.scratch, space.state[0]
    constraints, listing = problem.constraints, space.listing[0]
    parent, frame = stack.frames[state.depth], stack.frames[state.depth + 1]
    frame.next_branch = frame.branch_top = parent.branch_top
    frame.entry_top, frame.transaction_top = parent.entry_top, parent.transaction_top
    frame.best_utility = LOWEST
    state.logged_length = min(state.logged_length, parent.length)
    is_root, is_hard = (
        branch.item == NO_ITEM,
        state.easy_work < 0 and _has_long_rows(problem, branch),
    )
    source = stack.database if state.depth > ROOT else root.database
    target = root.database if is_root else stack.database
    if is_root:  # The baskets are merged where they lie, since no entry moves further on.
        source = ProjectedDatabase(source.items, source.units, root.baskets)
    else:
        stack.prefix[parent.length] = branch.item
    dominates = is_hard and parent.is_in_order and problem.has_dominance
    node = Node(
        signed(branch.first),
        signed(branch.stop),
        parent.length + (not is_root),
        not is_root and (constraints.kind != ALL or dominates),
    )
    totals, verdict = _judge(context, source, node, branch, dominates, space)
    length, options = verdict.length, verdict.options
    if options > 0:
        listing.gaining = subsets.weigh_options(
            source, node, verdict, context, scratch, space.options
        )
    utility, row_count = totals.utility, 0
    if verdict.has_results and (verdict.extensions > 0 or length > node.length):
        shortest = max(options + 1, constraints.min_length - length)
        utility, row_count, frame.entry_top = projection.merge_transactions(
            source, node, verdict.kept, shortest if verdict.extensions > 0 else UNLIMITED, scratch,
            target, frame.entry_top,
        )  # fmt: skip
    actions.rest_actions(scratch, totals.touched)
    frame.length = length
    listing.is_running, listing.is_reported = verdict.has_results, False
    listing.count, listing.picked, listing.next = options, 0, 0
    listing.utility, listing.support = utility, totals.support
    if row_count > 0:
        _add_children(problem, context, target, verdict, row_count, is_hard, space)


@helper
def _judge(
    context: Context, source: ProjectedDatabase, node: Node, branch: Any, dominates: bool,
    space: Workspace,
) -> tuple[Totals, Verdict]:  # fmt: skip
    """Sum the local utilities of a node's items, and settle their actions."""
    stack, scratch, state = space.stack, space.scratch, space.state[0]
    constraints = context.constraints
    lowest = (branch.item + 1) * stack.frames[state.depth].is_by_rank
    is_crowded = (
        node.stop - node.first >= _CROWD
        and branch.volume > state.item_count - lowest
        and not node.has_witnesses
        and state.min_utility > 0
        and constraints.max_length - node.length >= state.longest
    )
    if is_crowded:
        totals = local_utility.skim(source, node, lowest, state, scratch)
    else:
        totals = local_utility.take(source, node, constraints, state, scratch)
    totals = local_utility.keep_promising(totals, state.min_utility, scratch)
    if node.has_witnesses and (state.depth == ROOT or not dominates):
        for index in range(totals.touched):
            item = scratch.touched[index]
            stack.ceilings[item] = context.items[item].ceiling if dominates else UNLIMITED
    prefix = Itemset(stack.prefix, node.length, totals.utility, totals.support)
    if constraints.has_hierarchy:
        totals = antichains.tighten_local(context, source, node, totals, prefix, scratch)
    verdict = actions.judge_items(context, totals, prefix, stack.ceilings, scratch, branch.item)
    may_tie = constraints.measure == TOTAL and state.kth_score == state.min_score
    may_tie = may_tie and not is_crowded and verdict.extensions > 0
    if verdict.length >= constraints.max_length or (
        may_tie
        and ties.can_only_lose(context, totals, verdict, stack.prefix, space.kth_itemset, scratch)
    ):
        verdict = Verdict(verdict.has_results, verdict.length, verdict.kept, 0, 0)
    if constraints.measure == AVERAGE and verdict.extensions > 0:
        verdict = average_utility.drop_unpromising(context, source, node, verdict, scratch)
    for index in range(verdict.kept if constraints.measure == SUPPORT else 0):
        item = scratch.pairs[index].value
        scratch.sums[item].score = scratch.local[item].support
    local_utility.rest(scratch, totals.touched)
    return totals, verdict


@helper
def _add_children(
    problem: Problem, context: Context, database: ProjectedDatabase, verdict: Verdict,
    row_count: int, is_hard: bool, space: Workspace,
) -> None:  # fmt: skip
    stack, scratch, state = space.stack, space.scratch, space.state[0]
    constraints, pairs = problem.constraints, scratch.pairs
    parent, frame = stack.frames[state.depth], stack.frames[state.depth + 1]
    is_root = state.depth < ROOT
    is_greedy = problem.round == GREEDY and not is_root
    # A partition's trees must follow the ranks.
    is_by_gains = constraints.measure == AVERAGE and not (is_root and constraints.has_item_range)
    reorders = verdict.options > 0 or is_greedy or is_by_gains or (is_hard and not is_root)
    kept, room = verdict.kept, constraints.max_length - frame.length
    if (is_root and not is_by_gains) or is_greedy:
        for index in range(kept):
            if pairs[index].key != LAST_IN_ORDER:
                pairs[index].key = pairs[index].value if is_root else -pairs[index].key
    if reorders:
        projection.reorder(database, row_count, kept, scratch)
    elif is_root:
        sort_pairs(pairs, kept)
    frame.is_by_rank = parent.is_by_rank and not reorders
    is_best_first = constraints.top_k > 0 and not (problem.round == LAST and problem.has_dominance)
    frame.is_in_order = (reorders or is_root) and not is_best_first
    children = kept - verdict.options
    subtree_utility.bound(database, row_count, verdict.options, room, scratch)
    if constraints.has_hierarchy:
        antichains.tighten_subtrees(context, database, row_count, kept, scratch)
    if constraints.measure == AVERAGE:
        average_utility.bound_children(context, frame.length, kept, scratch)
    if constraints.measure != TOTAL:
        subtree_utility.bound_by_score(children, state.min_utility, scratch)
    if is_root:
        _prepare_trees(problem, children, frame.length, is_by_gains, space)
    if is_greedy:
        for index in range(1, children):
            scratch.subtree[pairs[index].value].rows = 0
    if subtree_utility.push(stack.branches, frame, children, state.min_score, scratch):
        subtree_utility.deal(database, row_count, verdict.options, scratch)
    else:
        frame.branch_top = frame.next_branch
    subtree_utility.rest(scratch, children)
    if is_root:
        frame.entry_top = frame.transaction_top = 0  # Its children go to the stack's own database.


@helper
def _prepare_trees(
    problem: Problem, count: int, length: int, is_by_gains: bool, space: Workspace
) -> None:
    """Set the ceilings of the COUI trees, rule out those of other partitions, and order them."""
    state, scratch, constraints = space.state[0], space.scratch, problem.constraints
    lowest = state.item_count
    for index in range(length):
        lowest = min(lowest, space.stack.prefix[index])
    for index in range(count):
        item = scratch.pairs[index].value
        space.root.items[item].ceiling = scratch.subtree[item].bound
        if (
            constraints.has_item_range
            and not state.first_rank <= min(lowest, item) < state.stop_rank
        ):
            scratch.subtree[item].rows = 0
    # Top-k starts with the commonest items, whose trees earn the most. With a bond they have the
    # lowest ranks, and else the highest.
    if not space.stack.frames[ROOT].is_in_order and constraints.min_bond == 0 and not is_by_gains:
        for index in range(count // 2):
            one, other = scratch.pairs[index], scratch.pairs[count - 1 - index]
            one.value, other.value = other.value, one.value
