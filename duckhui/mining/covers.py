"""Counting, for many itemsets, the baskets that hold any member."""

import numpy as np

from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import starts_of
from duckhui.mining.jit import kernel
from duckhui.mining.postings import Cover, Postings, count_holding_any
from duckhui.runtime.budget import Budget

_BURST = 1024  # sets between two looks at the clock


def count_covers(
    basket: Array, item: Array, starts: Array, members: Array, budget: Budget
) -> Array:
    """For each set `members[starts[i]:starts[i + 1]]`, the baskets whose lines have any of them.

    Items are numbered with the commonest first. In sorted order, neighbouring sets then share
    their costly members, and those are counted once.
    """
    supports = np.bincount(item, minlength=int(members.max(initial=0)) + 1)
    postings = Postings(starts_of(supports), basket[np.argsort(item)].astype(np.uint32))
    lengths = np.diff(starts)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    members = np.sort(owners << 32 | members).astype(np.uint32)
    text, edges = members.astype(">u4").tobytes(), (4 * starts).tolist()
    order = np.array(sorted(range(len(lengths)), key=lambda row: text[edges[row] : edges[row + 1]]))
    cover = Cover.empty(int(basket.max(initial=0)) + 1, int(lengths.max(initial=0)))
    covered = np.empty(len(lengths), np.int64)
    for first in range(0, len(order), _BURST):
        budget.check()
        _count_covers(postings, cover, starts, members, order[first : first + _BURST], covered)
    return covered


@kernel
def _count_covers(
    postings: Postings, cover: Cover, starts: Array, members: Array, rows: Array, covered: Array
) -> None:
    for index in range(len(rows)):
        first, stop = starts[rows[index]], starts[rows[index] + 1]
        covered[rows[index]] = count_holding_any(postings, cover, members[first:stop], stop - first)
