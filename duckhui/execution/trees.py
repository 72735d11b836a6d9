"""The kernels that cut the COUI trees of many items out of one piece of the baskets.

A tree keeps only the items that are promising together with its own, its *pivot*. That leaves
little of most baskets. It never alters a result's baskets, and any itemset that loses baskets by it
was under the threshold in all of them.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import UNLIMITED
from duckhui.mining.helpers import Array, helper, record, signed, unsigned
from duckhui.mining.jit import kernel
from duckhui.mining.sorting import PAIR, keep_largest, place_in_order

# By item number, over the baskets with all required items. Number 0 has the support of all those.
TWU, SUPPORT, UNITS, LINES = range(4)
LONE = record(units=np.int64, weight=np.int64)  # a pivot's baskets where it has no partner


class Ranking(NamedTuple):
    """First the items that are only witnesses, then the pivots by rising TWU, then the required."""

    ranks: Array  # int32 by item number, and -1 for an unpromising item
    numbers: Array  # uint32 by rank
    first_pivot: int
    first_required: int
    is_whole: bool  # Only whole baskets can show that an itemset is closed.
    longest: int  # items in a result, or UNLIMITED


@helper
def _best_gains(units: Array, first: int, stop: int, room: int, largest: Array) -> int:
    """The most that `room` of these lines earn, or more."""
    if room > len(largest):
        return UNLIMITED
    gain = count = 0
    for line in range(first, stop):
        count, growth = keep_largest(largest, count, room, units[line])
        gain += growth
    return gain


@kernel
def weigh(
    piece: Baskets, is_kept: Array, is_required: Array, required: int, longest: int,
    largest: Array, sums: Array,
) -> None:  # fmt: skip
    """TWU counts only as much of a basket as an itemset has room for. `largest` is scratch."""
    starts, items, units, weights = piece
    for basket in range(len(weights)):
        first, stop = unsigned(starts[basket]), unsigned(starts[basket + 1])
        transaction_utility = held = 0
        for line in range(first, stop):
            transaction_utility += max(units[line], 0) * is_kept[items[line]]
            held += is_required[items[line]]
        if held < required:
            continue
        sums[0, SUPPORT] += weights[basket]
        others = _best_gains(units, first, stop, longest - 1, largest)
        for line in range(first, stop):
            item = items[line]
            sums[item, TWU] += min(transaction_utility, others + max(units[line], 0))
            sums[item, SUPPORT] += weights[basket]
            sums[item, UNITS] += units[line]
            sums[item, LINES] += 1


def ranked(piece: Baskets, ranking: Ranking) -> Baskets:
    """The baskets with all required items, as rising ranks."""
    longest = int(np.diff(piece.starts).max(initial=0)) + 1
    unsorted = np.empty(longest, np.uint32), np.empty(longest, np.int64), np.empty(longest, PAIR)
    target = Baskets.blank(piece.size, len(piece.items))
    return target.head(_rank(piece, ranking, unsorted, target))


@kernel
def _rank(
    piece: Baskets, ranking: Ranking, unsorted: tuple[Array, Array, Array], target: Baskets
) -> int:
    ranks, values, _ = unsorted
    top = count = 0
    for basket in range(len(piece.weights)):
        length = held = 0
        for line in range(unsigned(piece.starts[basket]), unsigned(piece.starts[basket + 1])):
            rank = ranking.ranks[piece.items[line]]
            ranks[unsigned(length)], values[unsigned(length)] = rank, piece.units[line]
            length += rank >= 0
            held += rank >= ranking.first_required
        if length > 0 and held == len(ranking.numbers) - ranking.first_required:
            place_in_order(unsorted, length, target.items, target.units, top)
            top += length
            target.starts[count + 1], target.weights[count] = top, piece.weights[basket]
            count += 1
    return count


@helper
def pair_slot(low: Any, high: Any, rank_count: int, slots: int) -> Any:
    """In a table whose size is a power of two. If it is too small for all pairs, some share a slot
    and so a looser bound (as in Park, Chen and Yu's hashing)."""
    row = rank_count - 1 - signed(low)
    return unsigned(((row * (row - 1) >> 1) + rank_count - 1 - signed(high)) & (slots - 1))


@kernel
def bound_pairs(
    piece: Baskets, ranking: Ranking, by_support: bool, enough: int, largest: Array, bounds: Array
) -> None:
    """Add to each pair its local utility in the tree of its first item, or else its support."""
    starts, items, units, weights = piece
    for basket in range(len(weights)):
        first, stop = unsigned(starts[basket]), unsigned(starts[basket + 1])
        remaining = 0
        for line in range(first, stop):
            remaining += max(units[line], 0)
        others = _best_gains(units, first, stop, ranking.longest - 2, largest)
        for pivot in range(first, stop):
            low, rest = items[pivot], min(others, remaining) + max(units[pivot], 0)
            for line in range(unsigned(pivot + 1), stop):
                value = min(remaining, rest + max(units[line], 0))
                slot = pair_slot(low, items[line], len(ranking.numbers), len(bounds))
                bounds[slot] = min(
                    bounds[slot] + (weights[basket] if by_support else value), enough
                )
            remaining -= 0 if ranking.is_whole else max(units[pivot], 0)


@helper
def _mark_partners(
    items: Array, pivot: int, ranking: Ranking, is_promising: Array, marks: Array
) -> int:
    """Of one basket's items, with the pivot itself if it has any. Returns their number."""
    own, count, rank_count = items[pivot], 0, len(ranking.numbers)
    for line in range(unsigned(pivot * ranking.is_whole)):
        is_partner = is_promising[pair_slot(items[line], own, rank_count, len(is_promising))]
        marks[line] |= is_partner
        count += is_partner
    for line in range(unsigned(pivot + 1), unsigned(len(items))):
        is_partner = is_promising[pair_slot(own, items[line], rank_count, len(is_promising))]
        marks[line] |= is_partner
        count += is_partner
    marks[pivot] |= count > 0
    return count + (count > 0)


@kernel
def add_volumes(
    piece: Baskets, ranking: Ranking, is_promising: Array, marks: Array, volumes: Array
) -> None:
    """Add to each rank the lines of its tree."""
    for basket in range(len(piece.weights)):
        items = piece.items[piece.starts[basket] : piece.starts[basket + 1]]
        for pivot in range(len(items)):
            volumes[items[pivot]] += _mark_partners(items, pivot, ranking, is_promising, marks)


def project(
    piece: Baskets, ranking: Ranking, is_promising: Array, range_of_rank: Array, lone: Array
) -> Iterator[tuple[Array, Baskets]]:
    """What each range needs of each basket, by item number, with the range. Range -1 needs nothing."""
    longest = int(np.diff(piece.starts).max(initial=0))
    most = longest * min(longest, int(range_of_rank.max()) + 1)  # lines from one basket
    marks, done = np.zeros(longest, np.bool_), 0
    while done < piece.size:
        room = len(piece.items) + most
        ranges, target = np.empty(room, np.int64), Baskets.blank(room // 2 + 1, room + 1)
        tables = is_promising, range_of_rank, marks, lone
        done, size = _project(piece, ranking, tables, ranges, target, done)
        yield ranges[:size], target.head(size)


@kernel
def _project(
    piece: Baskets, ranking: Ranking, tables: tuple[Array, Array, Array, Array], ranges: Array,
    target: Baskets, basket: int,
) -> tuple[int, int]:  # fmt: skip
    is_promising, range_of_rank, marks, lone = tables
    top = count = 0
    while basket < len(piece.weights) and top <= len(piece.items):
        items = piece.items[piece.starts[basket] : piece.starts[basket + 1]]
        units, stop = piece.units[piece.starts[basket] :], 0
        while stop < len(items):
            first, own, partners = stop, range_of_rank[items[stop]], 0
            while stop < len(items) and range_of_rank[items[stop]] == own:
                if own >= 0:
                    partners += _mark_partners(items, stop, ranking, is_promising, marks)
                    if not marks[stop]:
                        lone[items[stop]].units += units[stop]
                        lone[items[stop]].weight += piece.weights[basket]
                stop += 1
            if partners == 0:
                continue
            for line in range(0 if ranking.is_whole else first, len(items)):
                target.items[unsigned(top)] = ranking.numbers[items[unsigned(line)]]
                target.units[unsigned(top)] = units[unsigned(line)]
                top += marks[unsigned(line)]
                marks[unsigned(line)] = False
            ranges[count], target.weights[count] = own, piece.weights[basket]
            count += 1
            target.starts[count] = top
        basket += 1
    return basket, count
