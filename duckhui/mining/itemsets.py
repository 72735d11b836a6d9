"""Results: as the search logs them, and spelled out as sorted lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckhui.mining.jit import Array, kernel, unsigned
from duckhui.mining.layout import Log


class Chapter(NamedTuple):
    """A stretch of one walker's log that can be read alone."""

    log: Log
    item_count: int  # once spelled out

    @property
    def size(self) -> int:
        return len(self.log.found)


class Itemsets(NamedTuple):
    """Itemset i is `items[starts[i]:starts[i + 1]]`, rising."""

    starts: Array  # int64
    items: Array  # uint32
    utilities: Array  # int64
    supports: Array  # int64

    @classmethod
    def blank(cls, size: int, item_count: int) -> "Itemsets":
        return cls(
            np.zeros(size + 1, np.int64),
            np.empty(item_count, np.uint32),
            np.empty(size, np.int64),
            np.empty(size, np.int64),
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
        lengths = self.lengths[rows]
        items = self.items[places_of(self.starts[rows], lengths)]
        return Itemsets(starts_of(lengths), items, self.utilities[rows], self.supports[rows])


def starts_of(lengths: Array) -> Array:
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def places_of(firsts: Array, lengths: Array) -> Array:
    """The indexes of the slices `[first, first + length)`, one after another."""
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])  # type: ignore[no-any-return]


def spell_out(
    chapter: Chapter, into: Itemsets | None = None, row: int = 0, at: int = 0
) -> Itemsets:
    """Write a chapter's itemsets from `row` on, and their items from `at` on."""
    if into is None:
        into = Itemsets.blank(chapter.size, chapter.item_count)
    path = np.empty(len(chapter.log.items) + 1, np.uint32)
    _spell_out(chapter.log, into, row, at, path, np.empty_like(path))
    return into


@kernel
def _spell_out(log: Log, into: Itemsets, row: int, at: int, path: Array, ordered: Array) -> None:
    # The path is kept in order as it changes, which is cheaper than sorting each itemset.
    length = read = 0
    for index in range(len(log.found)):
        found = log.found[index]
        while length > found.shared:
            length -= 1
            leaving = path[length]
            for place in range(length):
                here, after = ordered[place], ordered[place + 1]
                ordered[place] = here if here < leaving else after
        while length < found.length:
            moving = path[length] = log.items[read]
            read += 1
            for place in range(length):
                ordered[place], moving = min(ordered[place], moving), max(ordered[place], moving)
            ordered[length] = moving
            length += 1
        for place in range(length):
            into.items[at + place] = ordered[place]
        at += length
        into.utilities[row + index], into.supports[row + index] = found.utility, found.support
        into.starts[row + index + 1] = at


@kernel
def look_up(numbers: Array, values: Array, into: Array) -> None:
    """Items are numbered from 1."""
    for place in range(len(numbers)):
        into[place] = values[unsigned(numbers[place] - 1)]
