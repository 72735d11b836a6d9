"""Keeping only the itemsets that no other one contains."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.helpers import Array, helper
from duckhui.mining.itemsets import Itemsets, starts_of
from duckhui.mining.jit import kernel
from duckhui.runtime.budget import Budget

_BURST = 2048  # itemsets between two looks at the clock


class _Kept(NamedTuple):
    """The maximal itemsets so far, listed under each of their items."""

    starts: Array
    stops: Array
    rows: Array
    signatures: Array  # a bit for each item, folded to 64: a subset has no other bits


def keep_maximal(itemsets: Itemsets, budget: Budget) -> Itemsets:
    """In each scope."""
    if itemsets.scopes.any():  # An item of one scope counts as another item than in the next.
        keys = np.repeat(itemsets.scopes.astype(np.int64), itemsets.lengths) << 32 | itemsets.items
        apart = np.unique(keys, return_inverse=True)[1].astype(np.uint32)
        return itemsets.take(_maximal_rows(itemsets._replace(items=apart), budget))
    return itemsets.take(_maximal_rows(itemsets, budget))


def _maximal_rows(itemsets: Itemsets, budget: Budget) -> Array:
    starts = starts_of(np.bincount(itemsets.items))
    places = len(itemsets.items)
    kept = _Kept(starts, starts.copy(), np.empty(places, np.uint32), np.empty(places, np.int64))
    is_maximal = np.zeros(itemsets.size, np.bool_)
    longest_first = np.argsort(-itemsets.lengths, kind="stable")
    lengths = itemsets.lengths[longest_first]
    # Itemsets of one length cannot contain each other, so each is tried on longer ones only.
    for level in np.split(longest_first, np.flatnonzero(np.diff(lengths)) + 1):
        longer = kept._replace(stops=kept.stops.copy())
        for first in range(0, len(level), _BURST):
            budget.check()
            _sift(itemsets, level[first : first + _BURST], longer, kept, is_maximal)
    return np.flatnonzero(is_maximal)


@kernel
def _sift(itemsets: Itemsets, rows: Array, longer: _Kept, kept: _Kept, is_maximal: Array) -> None:
    for index in range(len(rows)):
        row = rows[index]
        first, stop = itemsets.starts[row], itemsets.starts[row + 1]
        signature, fewest, rarest = 0, len(longer.rows) + 1, itemsets.items[first]
        for place in range(first, stop):
            item = itemsets.items[place]
            signature |= 1 << (item & 63)
            if longer.stops[item] - longer.starts[item] < fewest:
                fewest, rarest = longer.stops[item] - longer.starts[item], item
        is_maximal[row] = True
        for place in range(longer.starts[rarest], longer.stops[rarest]):
            fits = signature & ~longer.signatures[place] == 0
            if fits and _contains(itemsets, longer.rows[place], first, stop):
                is_maximal[row] = False
                break
        if is_maximal[row]:
            for place in range(first, stop):
                slot = kept.stops[itemsets.items[place]]
                kept.rows[slot], kept.signatures[slot] = row, signature
                kept.stops[itemsets.items[place]] += 1


@helper
def _contains(itemsets: Itemsets, row: int, first: int, stop: int) -> bool:
    for place in range(itemsets.starts[row], itemsets.starts[row + 1]):
        if first < stop and itemsets.items[place] == itemsets.items[first]:
            first += 1
    return first == stop
