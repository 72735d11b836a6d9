"""THUI-Mine's cumulative filter: the pairs that can be part of a window's result.

A pair enters in a partition where its TWU reaches the quota, and stays while its TWU since then
reaches the quota of every partition since then. A pair that is out at the end has missed the quota
in each stretch of the window, so it misses the window's threshold too.

That proof needs the stretches to start at the window's first partition. So when the window slides,
a pair's run is replayed from its stored TWUs. The paper subtracts the retired partition instead,
and loses results.
"""

from typing import NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.mining.helpers import Array, helper, record
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import MOST_CANDIDATES, TOO_MANY_CANDIDATES, Budget

# It entered at `row`, and `twu` is since then.
SURVIVOR = record(window=np.int64, row=np.int64, twu=np.int64, window_twu=np.int64)
_BURST = 4096  # pairs between two looks at the clock


class Windows(NamedTuple):
    """Window w is the partitions [firsts[w], stops[w]). Both rise with w."""

    firsts: Array
    stops: Array
    quotas: Array
    least_twus: Array  # A survivor with less in the whole window is left out.


def order_of(pairs: Array, partitions: Array) -> Array:
    count = int(partitions.max(initial=0)) + 1
    if int(pairs.max(initial=0)) < 2**62 // count:  # One key sorts several times faster than two.
        return np.argsort(pairs * count + partitions)
    return np.lexsort((partitions, pairs))


def slide(pairs: Array, partitions: Array, twus: Array, windows: Windows, budget: Budget) -> Array:
    """The survivors of every window, from rows that give a pair's TWU in one partition.

    They are in the order of pair and partition.
    """
    edges = np.flatnonzero(np.diff(pairs, prepend=-1, append=-2))
    # The first window that each row's partition is added to.
    arrivals = np.searchsorted(windows.stops, partitions, side="right")
    survivors, count = np.empty(MOST_CANDIDATES, SURVIVOR), 0
    for first in range(0, len(edges), _BURST):
        budget.check()
        burst = edges[first : first + _BURST + 1]
        count = _slide(burst, partitions, twus, arrivals, windows, survivors, count)
        if count < 0:
            raise LimitError(TOO_MANY_CANDIDATES)
    return survivors[:count]


@kernel
def _slide(
    edges: Array, partitions: Array, twus: Array, arrivals: Array, windows: Windows,
    survivors: Array, count: int,
) -> int:  # fmt: skip
    for pair in range(len(edges) - 1):
        # The pair's rows [oldest, newest) are inside the window.
        oldest = newest = edges[pair]
        stop, window, window_twu = edges[pair + 1], 0, 0
        while oldest < stop:
            window = max(window, arrivals[oldest])
            if window >= len(windows.firsts):
                break
            while oldest < stop and partitions[oldest] < windows.firsts[window]:
                window_twu -= twus[oldest]
                oldest += 1
            while newest < stop and partitions[newest] < windows.stops[window]:
                window_twu += twus[newest]
                newest += 1
            entry, twu = _replay(partitions, twus, oldest, newest, windows, window)
            if entry >= 0 and window_twu >= windows.least_twus[window]:
                if count == len(survivors):
                    return -1
                survivor = survivors[count]
                survivor.window, survivor.row, survivor.twu = window, entry, twu
                survivor.window_twu = window_twu
                count += 1
            window += 1
    return count


@helper
def _replay(
    partitions: Array, twus: Array, oldest: int, newest: int, windows: Windows, window: int
) -> tuple[int, int]:
    """The row at which a pair last entered the filter and its TWU since, or -1 if it is out."""
    quota = windows.quotas[window]
    entry, twu = -1, 0
    for row in range(oldest, newest):
        if entry < 0:
            entry, twu = row, 0
        twu += twus[row]
        # It must last through the partitions without it, up to its next row or the window's end.
        until = partitions[row + 1] if row + 1 < newest else windows.stops[window]
        if twu < quota * (until - partitions[entry]):
            entry = -1
    return entry, twu
