"""Results: as the search logs them, and decoded as sorted lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from duckhui.mining.coui.database import Log, exportable
from duckhui.mining.helpers import Array, helper, unsigned
from duckhui.mining.jit import kernel


class ResultBlock(NamedTuple):
    """A stretch of one state's log that can be read alone."""

    log: Log
    item_count: int  # once decoded

    @property
    def size(self) -> int:
        return len(self.log.found)

    @property
    def utilities(self) -> Array:
        return self.log.found["utility"]


class Itemsets(NamedTuple):
    """Itemset i is `items[starts[i]:starts[i + 1]]`, rising."""

    starts: Array  # int64
    items: Array  # uint32 numbers, until the search is over
    utilities: Array  # int64
    supports: Array  # int64

    @classmethod
    def blank(cls, size: int, item_count: int, item_type: DTypeLike = np.uint32) -> "Itemsets":
        return cls(
            np.zeros(size + 1, np.int64),
            exportable(item_count, item_type),
            exportable(size, np.int64),
            exportable(size, np.int64),
        )

    @classmethod
    def join(cls, parts: Sequence["Itemsets"]) -> "Itemsets":
        parts = [cls.blank(0, 0), *parts]
        return cls(
            starts_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.items for part in parts]),
            np.concatenate([part.utilities for part in parts]),
            np.concatenate([part.supports for part in parts]),
        )

    @property
    def size(self) -> int:
        return len(self.utilities)

    @property
    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def take(self, rows: Array) -> "Itemsets":
        firsts = self.starts[rows]
        starts = starts_of(self.starts[rows + 1] - firsts)
        items = np.empty(starts[-1], np.uint32)
        _copy_slices(self.items, firsts, starts, items)
        return Itemsets(starts, items, self.utilities[rows], self.supports[rows])


@kernel
def _copy_slices(source: Array, firsts: Array, starts: Array, target: Array) -> None:
    for row in range(len(firsts)):
        for offset in range(starts[row + 1] - starts[row]):
            target[unsigned(starts[row] + offset)] = source[unsigned(firsts[row] + offset)]


def starts_of(lengths: Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def places_of(firsts: Array, lengths: Array) -> Array:
    """The indexes of the slices `[first, first + length)`, one after another."""
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])  # type: ignore[no-any-return]


def decode(block: ResultBlock) -> Itemsets:
    into = Itemsets.blank(block.size, block.item_count)
    decode_into(into, block, None, 0, 0)
    return into


def decode_into(into: Itemsets, block: ResultBlock, codes: Array | None, row: int, at: int) -> None:
    """Write a block's itemsets from `row` on, and their items from `at` on.

    An item is written as `codes[number]` if those are given, and they rise with the number.
    """
    found, numbers = block.log
    items = numbers if codes is None else codes.take(numbers)
    prefix = np.empty(len(items) + 1, items.dtype)
    _decode(found, items, into, row, at, prefix, np.empty_like(prefix))


@kernel
def _decode(
    log: Array, items: Array, into: Itemsets, row: int, at: int, prefix: Array, ordered: Array
) -> None:
    # All of the prefix but its last item is kept in order, which is cheaper than sorting each itemset.
    held = read = 0
    for index in range(len(log)):
        found = log[index]
        while held > min(found.shared, found.length - 1):
            held -= 1
            _remove(ordered, held, prefix[held])
        for place in range(found.shared, found.length):
            prefix[place] = items[unsigned(read)]
            read += 1
        while held < found.length - 1:
            _insert(ordered, held, prefix[held], ordered, 0)
            held += 1
        _insert(ordered, held, prefix[held], into.items, at)
        at += held + 1
        into.utilities[row + index], into.supports[row + index] = found.utility, found.support
        into.starts[row + index + 1] = at


@helper
def _insert(ordered: Array, length: int, item: int, target: Array, at: int) -> None:
    for place in range(length):
        here = ordered[place]
        target[unsigned(at + place)], item = min(here, item), max(here, item)
    target[unsigned(at + length)] = item


@helper
def _remove(ordered: Array, length: int, item: int) -> None:
    """`length` is that of the rest."""
    for place in range(length):
        here, after = ordered[place], ordered[unsigned(place + 1)]
        ordered[place] = here if here < item else after
