"""The candidate join: two itemsets that differ in their last item only make one that is longer.

A row is a scope followed by its sorted items, so one join serves all scopes.
"""

from typing import NamedTuple

import numpy as np

from duckhui.mining.helpers import Array, helper
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import Budget

_TRIES_PER_CANDIDATE = 20  # that there is room for
_BURST = 1_000_000  # tries between two looks at the clock


class Joined(NamedTuple):
    candidates: Array
    prefixes: Array  # the row that each starts with


def order_of(rows: Array) -> Array:
    return np.lexsort(rows.T[::-1])


def join_all(pairs: Array, max_length: int, room: int, budget: Budget) -> list[Array]:
    """The scan reduction: the pairs and all longer candidates, or none if there is no room."""
    if len(pairs) > room:
        return []
    levels = [pairs[order_of(pairs)]]
    while len(levels[-1]) and len(levels) + 1 < max_length:
        room -= len(levels[-1])
        joined = join(levels[-1], np.ones(len(levels[-1]), bool), True, room, budget)
        if joined is None:
            return []
        levels.append(joined.candidates)
    return levels


def join(
    level: Array, extends: Array, is_apriori: bool, room: int, budget: Budget
) -> Joined | None:
    """The candidates that start with a row that `extends`, or None if there is no room.

    The rows are in order. In Apriori's join, they must have all of a candidate's subsets that are
    one item shorter. That holds only for a bound that no superset can pass, as TWU.
    """
    rows = np.arange(len(level))
    new_prefix = np.append((level[1:, :-1] != level[:-1, :-1]).any(axis=1), True)
    last_rows = np.flatnonzero(new_prefix)
    stops = np.where(extends, np.repeat(last_rows + 1, np.diff(last_rows, prepend=-1)), rows + 1)
    tries = np.cumsum(stops - rows - 1)
    if tries[-1] > _TRIES_PER_CANDIDATE * max(room, _BURST):
        return None
    size = min(room, tries[-1]) + 1
    out = Joined(np.empty((size, level.shape[1] + 1), level.dtype), np.empty(size, np.int64))
    edges = [0, *np.searchsorted(tries, np.arange(_BURST, tries[-1], _BURST)).tolist(), len(level)]
    count = 0
    for burst in range(len(edges) - 1):
        budget.check()
        count = _join_rows(level, stops, edges[burst], edges[burst + 1], is_apriori, out, count)
        if count < 0:
            return None
    return Joined(out.candidates[:count], out.prefixes[:count])


@kernel
def _join_rows(
    level: Array, stops: Array, first: int, stop: int, is_apriori: bool, out: Joined,
    count: int,
) -> int:  # fmt: skip
    width = level.shape[1]
    for row in range(first, stop):
        for partner in range(row + 1, stops[row]):
            for column in range(width):
                out.candidates[count, column] = level[row, column]
            out.candidates[count, width] = level[partner, width - 1]
            # Without either of its last two items, it is one of the rows that were joined.
            left_out = 1 if is_apriori else width
            while left_out < width - 1 and _has_subset(level, out.candidates[count], left_out):
                left_out += 1
            if left_out >= width - 1:
                out.prefixes[count] = row
                count += 1
                if count == len(out.prefixes):
                    return -1
    return count


@helper
def _has_subset(level: Array, candidate: Array, left_out: int) -> bool:
    low, high = 0, len(level)
    while low < high:
        middle = (low + high) >> 1
        column = 0
        while level[middle, column] == candidate[column + (column >= left_out)]:
            column += 1
            if column == level.shape[1]:
                return True
        if level[middle, column] < candidate[column + (column >= left_out)]:
            low = middle + 1
        else:
            high = middle
    return False
