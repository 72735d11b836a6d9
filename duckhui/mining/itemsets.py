"""Results: as the search logs them, and decoded as sorted lists."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from duckhui.mining.helpers import Array, helper, record, unsigned
from duckhui.mining.jit import kernel

# A result: the first `shared` items of the one before it, then its own, up to `length`.
FOUND = record(
    utility=np.int64, support=np.uint32, scope=np.uint32, shared=np.uint32, length=np.uint32
)


class Log(NamedTuple):
    """Results, each stored as its difference from the one before."""

    found: Array  # FOUND
    items: Array  # uint32


class ResultBlock(NamedTuple):
    """A stretch of one thread's log that can be read alone."""

    log: Log
    item_count: int  # once decoded

    @property
    def size(self) -> int:
        return len(self.log.found)


def _exportable(length: int, dtype: DTypeLike) -> Array:
    """An empty array in Arrow's memory, which can leave a UDF without being copied."""
    return np.frombuffer(pa.allocate_buffer(length * np.dtype(dtype).itemsize), dtype)


class Itemsets(NamedTuple):
    """Itemset i is `items[starts[i]:starts[i + 1]]`, rising."""

    starts: Array  # int64
    items: Array  # uint32 numbers, until the search is over
    utilities: Array  # int64
    supports: Array  # int64
    scopes: Array  # uint32: the place of its scope

    @classmethod
    def blank(cls, size: int, item_count: int, item_type: DTypeLike = np.uint32) -> "Itemsets":
        return cls(
            np.zeros(size + 1, np.int64),
            _exportable(item_count, item_type),
            *(_exportable(size, dtype) for dtype in (np.int64, np.int64, np.uint32)),
        )

    @classmethod
    def join(cls, parts: Sequence["Itemsets"]) -> "Itemsets":
        parts = [cls.blank(0, 0), *parts]
        _, *columns = zip(*parts, strict=True)
        starts = starts_of(np.concatenate([part.lengths for part in parts]))
        return cls(starts, *map(np.concatenate, columns))

    @property
    def size(self) -> int:
        return len(self.utilities)

    @property
    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    def in_scopes(self, places: Array) -> "Itemsets":
        """For results of some scopes, which have these places among all."""
        return self._replace(scopes=places.astype(np.uint32)[self.scopes])

    def take(self, rows: Array) -> "Itemsets":
        firsts = self.starts[rows]
        starts = starts_of(self.starts[rows + 1] - firsts)
        items = np.empty(starts[-1], np.uint32)
        _copy_slices(self.items, firsts, starts, items)
        return Itemsets(starts, items, *(column[rows] for column in self[2:]))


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


def decode(block: ResultBlock, is_wanted: Array) -> Itemsets:
    lengths = block.log.found["length"][is_wanted]
    into = Itemsets.blank(len(lengths), int(lengths.sum()))
    decode_into(into, block, None, 0, 0, is_wanted)
    return into


def decode_into(
    into: Itemsets, block: ResultBlock, codes: Array | None, row: int, at: int,
    is_wanted: Array | None = None,
) -> None:  # fmt: skip
    """Write a block's itemsets from `row` on, and their items from `at` on.

    An item is written as `codes[number]` if those are given, and they rise with the number.
    """
    found, numbers = block.log
    items = numbers if codes is None else codes.take(numbers)
    wanted = np.ones(len(found), np.bool_) if is_wanted is None else is_wanted
    prefix = np.empty(len(items) + 1, items.dtype)
    _decode(found, items, wanted, into, row, at, prefix, np.empty_like(prefix))


@kernel
def _decode(
    log: Array, items: Array, is_wanted: Array, into: Itemsets, row: int, at: int, prefix: Array,
    ordered: Array,
) -> None:  # fmt: skip
    # All but the last item are kept in order, which is cheaper than sorting each itemset.
    held = read = 0
    for index in range(len(log)):
        found = log[index]
        while held > min(found.shared, found.length - 1):
            held -= 1
            _remove(ordered, held, prefix[held])
        for place in range(found.shared, found.length):
            prefix[place] = items[unsigned(read)]
            read += 1
        if not is_wanted[index]:
            continue
        while held < found.length - 1:
            _insert(ordered, held, prefix[held], ordered, 0)
            held += 1
        _insert(ordered, held, prefix[held], into.items, at)
        at += held + 1
        into.utilities[row], into.supports[row] = found.utility, found.support
        into.scopes[row] = found.scope
        row += 1
        into.starts[row] = at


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
