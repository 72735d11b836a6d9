"""The Apriori join: a candidate is an itemset whose every subset one item shorter is given."""

import numpy as np

from duckhui.errors import LimitError
from duckhui.mining.helpers import Array, helper
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import MOST_CANDIDATES, TOO_MANY_CANDIDATES, Budget

_MOST_TRIES = 20 * MOST_CANDIDATES
_BURST = 1_000_000  # tries between two looks at the clock


def join(itemsets: Array, levels: int, budget: Budget) -> list[Array]:
    """Up to `levels` matrices of ever longer candidates.

    A row is a scope followed by its sorted items, so one join serves all scopes.
    """
    level = np.ascontiguousarray(itemsets[np.lexsort(itemsets.T[::-1])])
    joined: list[Array] = []
    room = MOST_CANDIDATES
    while len(level) and len(joined) < levels:
        level = _join_once(level, room, budget)
        room -= len(level)
        joined.append(level)
    return joined


def _join_once(level: Array, room: int, budget: Budget) -> Array:
    # Rows pair up with the later ones that differ in their last item only.
    new_prefix = np.append((level[1:, :-1] != level[:-1, :-1]).any(axis=1), True)
    last_rows = np.flatnonzero(new_prefix)
    stops = np.repeat(last_rows + 1, np.diff(last_rows, prepend=-1))
    tries = np.cumsum(stops - np.arange(len(level)) - 1)
    if tries[-1] > _MOST_TRIES:
        raise LimitError(TOO_MANY_CANDIDATES)
    longer = np.empty((min(room, tries[-1]) + 1, level.shape[1] + 1), level.dtype)
    edges = [0, *np.searchsorted(tries, np.arange(_BURST, tries[-1], _BURST)).tolist(), len(level)]
    count = 0
    for burst in range(len(edges) - 1):
        budget.check()
        count = _join_rows(level, stops, edges[burst], edges[burst + 1], longer, count)
        if count < 0:
            raise LimitError(TOO_MANY_CANDIDATES)
    return longer[:count]


@kernel
def _join_rows(level: Array, stops: Array, first: int, stop: int, longer: Array, count: int) -> int:
    width = level.shape[1]
    for row in range(first, stop):
        for partner in range(row + 1, stops[row]):
            for column in range(width):
                longer[count, column] = level[row, column]
            longer[count, width] = level[partner, width - 1]
            left_out = 1
            while left_out < width - 1 and _has_subset(level, longer[count], left_out):
                left_out += 1
            if left_out >= width - 1:
                count += 1
                if count == len(longer):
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
