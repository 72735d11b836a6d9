"""Listing all that lies below a small node, from one grid of its rows and items.

Dense data has most of its results here, where they need no tallies and no copies.
"""

from typing import NamedTuple

from duckhui.mining.constraints import ALL, Constraints
from duckhui.mining.coui.database import GRID_ITEMS, GRID_ROWS, Grid, ProjectedDatabase
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.coui.workspace import Workspace, log_result
from duckhui.mining.helpers import Array, helper, unsigned
from duckhui.mining.objectives.interface import Itemset


class _Pick(NamedTuple):
    """The itemset so far with one more item."""

    utility: int
    support: int
    bound: int  # on it and its supersets
    reach: int  # on it and on any itemset that takes a later item in its place


@helper
def can_list(
    constraints: Constraints, space: Workspace, row_count: int, item_count: int, length: int
) -> bool:
    """Does the node fit the grid and its subsets the log, and are sums the only test?"""
    state, log = space.state[0], space.log
    if (
        row_count > GRID_ROWS
        or item_count > GRID_ITEMS
        or constraints.kind != ALL
        or constraints.top_k > 0
    ):
        return False
    ratios = constraints.min_lift + constraints.min_bond + constraints.min_all_confidence
    return (
        ratios + constraints.min_rule_confidence + constraints.min_rule_lift == 0
        and state.found + (1 << item_count) <= len(log.found)
        and state.logged_items + length + (1 << item_count) <= len(log.items)
    )


@helper
def list_subsets(
    statistics: ItemStatistics,
    constraints: Constraints,
    space: Workspace,
    row_count: int,
    length: int,
) -> None:
    """Log the results that extend the prefix by items of the node's rows, depth first."""
    state, prefix, grid, picks = (
        space.state[0],
        space.stack.prefix,
        space.grid,
        space.scratch.touched,
    )
    column = _fill(grid, space.stack.database, space.scratch.rows, row_count)
    picked = 0
    while True:
        if column < GRID_ITEMS and length + picked < constraints.max_length:
            pick = _pick(grid, row_count, picked, column)
            if pick.bound >= constraints.min_utility and pick.support >= constraints.min_support:
                state.logged_length = min(state.logged_length, length + picked)
                picks[unsigned(picked)] = column
                prefix[unsigned(length + picked)] = grid.items[unsigned(column)]
                picked += 1
                if (
                    pick.utility >= constraints.min_utility
                    and length + picked >= constraints.min_length
                ):
                    itemset = Itemset(prefix, length + picked, pick.utility, pick.support)
                    log_result(statistics, itemset, space.log, state)
            column += 1
            if pick.reach >= constraints.min_utility:
                continue
        if picked == 0:
            return
        picked -= 1
        column = picks[unsigned(picked)] + 1


@helper
def _fill(grid: Grid, database: ProjectedDatabase, rows: Array, row_count: int) -> int:
    """Empty the rows into the grid's last columns, from their ends. Returns the first column."""
    items, units, _ = database
    column = GRID_ITEMS
    for index in range(row_count):
        grid.cells[column, index].remaining = 0
        start = grid.sums[0, index]
        start.units, start.weight = rows[index].prefix_utility, rows[index].weight
    while True:
        item = -1
        for index in range(row_count):
            row = rows[index]
            item = max(item, items[unsigned(row.stop - 1)] if row.stop > row.live else -1)
        if item < 0:
            return column
        column -= 1
        grid.items[column] = item
        for index in range(row_count):
            row, cell = rows[index], grid.cells[unsigned(column), index]
            last = unsigned(max(row.stop, 1) - 1)
            held = (row.stop > row.live) & (items[last] == item)
            cell.units, cell.weight = units[last] * held, row.weight * held
            cell.remaining = grid.cells[unsigned(column + 1), index].remaining + max(cell.units, 0)
            row.stop -= held


@helper
def _pick(grid: Grid, row_count: int, picked: int, column: int) -> _Pick:
    """Add a column to the sums of the `picked` items, as those of `picked + 1`."""
    utility = support = bound = reach = 0
    for index in range(unsigned(row_count)):
        before, after = grid.sums[unsigned(picked), index], grid.sums[unsigned(picked + 1), index]
        cell = grid.cells[unsigned(column), index]
        best_case = max(before.units + cell.remaining, 0) if before.weight else 0
        units, weight = before.units + cell.units, before.weight & cell.weight
        utility += units if weight else 0
        support += weight
        bound += best_case if weight else 0
        reach += best_case
        after.units, after.weight = units, weight
    return _Pick(utility, support, bound, reach)
