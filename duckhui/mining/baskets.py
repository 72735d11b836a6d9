"""Lines, grouped into baskets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.mining.arrow import to_arrow, to_numpy
from duckhui.mining.helpers import Array, unsigned
from duckhui.mining.hierarchy import NO_PARENTS
from duckhui.mining.itemsets import starts_of
from duckhui.mining.jit import frozen, kernel
from duckhui.mining.numbering import number_keys

_LIKELY_BASKETS = 200_000  # More runs than that may as well be shuffled lines.


class Baskets(NamedTuple):
    """Basket b holds `items[starts[b]:starts[b + 1]]`, each once, with the same slice of `units`.

    Items are numbered in the order of their values, so sorting the numbers sorts the values.
    """

    starts: Array  # int64
    items: Array  # uint32
    units: Array  # int64
    weights: Array  # uint32: how many identical baskets of the source this one stands for

    @property
    def size(self) -> int:
        return len(self.weights)

    @classmethod
    def join(cls, parts: Sequence["Baskets"]) -> "Baskets":
        parts = [cls.blank(0, 0), *parts]
        _, *columns = zip(*parts, strict=True)
        starts = starts_of(np.concatenate([np.diff(part.starts) for part in parts]))
        return cls(starts, *map(np.concatenate, columns))

    @classmethod
    def blank(cls, size: int, lines: int) -> "Baskets":
        items, units = np.empty(lines, np.uint32), np.empty(lines, np.int64)
        return cls(np.zeros(size + 1, np.int64), items, units, np.ones(size, np.uint32))

    def head(self, size: int) -> "Baskets":
        lines = self.starts[size]
        return Baskets(
            self.starts[: size + 1], self.items[:lines], self.units[:lines], self.weights[:size]
        )

    def take(self, rows: Array) -> "Baskets":
        """None of them may be empty."""
        lines = int((self.starts[rows + 1] - self.starts[rows]).sum())
        taken, is_kept = (
            Baskets.blank(len(rows), lines + 1),
            np.ones(self.items.max() + 1, np.bool_),
        )
        return taken.head(_copy(self, rows.astype(np.int64), is_kept, taken))

    def with_items(self, is_kept: Array, first: int, stop: int) -> tuple["Baskets", Array]:
        """The baskets [first, stop) with only these items, and which ones are not left empty."""
        rows = np.arange(first, stop)
        cut = Baskets.blank(len(rows), self.starts[stop] - self.starts[first] + 1)
        size = _copy(self, rows, is_kept, cut)
        return Baskets(*(column.copy() for column in cut.head(size))), rows[:size]


class Sales(NamedTuple):
    baskets: Baskets
    customers: Array = np.empty(0, np.int64)  # a number for each basket, if buyers are known
    parents: Array = NO_PARENTS


class Runs(NamedTuple):
    """Run r is the lines `[edges[r], edges[r + 1])`, all of one basket. Most baskets are one run."""

    edges: Array  # int64
    order: Array  # uint32: basket b has the runs `order[starts[b]:starts[b + 1]]`
    starts: Array  # int64


class Items(NamedTuple):
    """Line i has the item of number `numbers[places[i]]`. Number 0 is no item."""

    places: Array  # uint32
    numbers: Array  # uint32
    keys: Array  # by number: the item as it was given


def find_runs(basket: pa.Array, basket_count: int | None = None) -> Runs:
    """With a count, the baskets are numbered already. Without, they are any integers or texts."""
    if not pa.types.is_integer(basket.type):
        return _runs_of_texts(basket)
    keys, changes = to_numpy(basket), np.ones(len(basket) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=changes[1:-1])
    edges = np.flatnonzero(changes)
    owners = keys[edges[:-1]]
    if basket_count is None:
        owners, keys = number_keys(
            owners.astype(np.int64, copy=False), min(len(owners), _LIKELY_BASKETS)
        )
        basket_count = len(keys)
    return _runs_of(edges, owners, basket_count)


def _runs_of_texts(basket: pa.Array) -> Runs:
    import pyarrow.compute as pc  # Integers do without its start-up time.

    if basket.type not in (pa.string(), pa.large_string()):  # `take` refuses views of texts.
        basket = basket.cast(pa.large_string())
    changes = np.ones(len(basket) + 1, np.uint8)
    changes[1:-1] = to_numpy(pc.not_equal(basket[1:], basket[:-1]).cast(pa.uint8()))
    edges = np.flatnonzero(changes.view(np.bool_))
    owners = basket.take(to_arrow(edges[:-1])).dictionary_encode()
    return _runs_of(edges, to_numpy(owners.indices), len(owners.dictionary))


def _runs_of(edges: Array, owners: Array, basket_count: int) -> Runs:
    """Run r is of the basket with the number `owners[r]`."""
    runs = Runs(edges, np.empty(len(owners), np.uint32), np.zeros(basket_count + 1, np.int64))
    _sort_runs(owners.astype(np.uint32), runs)
    return runs


def numbers_of(item_keys: Array, keys: Array) -> Array:
    """By `Items.keys`. An item without lines is 0."""
    numbers = (np.searchsorted(item_keys[1:], keys) + 1) % len(item_keys)
    return np.where(item_keys[numbers] == keys, numbers, 0)


def number_items(item: Array) -> Items:
    """Number any integer keys in their order, from 1."""
    places, keys = number_keys(item)
    order = np.argsort(keys)
    numbers = np.empty(len(keys), np.uint32)
    numbers[order] = np.arange(1, len(keys) + 1)
    return Items(frozen(places), numbers, np.append(0, keys[order]).astype(item.dtype))


def gather(runs: Runs, items: Items, units: Array) -> Baskets:
    """Lines in any order as baskets, with the repeated lines of an item added up."""
    baskets = Baskets.blank(len(runs.starts) - 1, len(units))
    last_place = np.full(len(items.numbers), -1, np.int32)
    _gather(runs, items.places, items.numbers, frozen(units), last_place, baskets)
    return baskets.head(baskets.size)


@kernel
def _sort_runs(owners: Array, runs: Runs) -> None:
    _, order, starts = runs
    for run in range(len(owners)):
        starts[owners[run]] += 1
    for basket in range(1, len(starts)):
        starts[basket] += starts[basket - 1]
    for run in range(len(owners) - 1, -1, -1):
        starts[owners[run]] -= 1
        order[starts[owners[run]]] = run


@kernel
def _gather(
    runs: Runs, places: Array, numbers: Array, units: Array, last_place: Array, baskets: Baskets
) -> None:
    written = 0
    for basket in range(len(baskets.weights)):
        first = written
        for index in range(runs.starts[basket], runs.starts[basket + 1]):
            run = runs.order[unsigned(index)]
            for line in range(unsigned(runs.edges[run]), unsigned(runs.edges[run + 1])):
                item = places[line]
                if last_place[item] >= first:
                    baskets.units[last_place[item]] += units[line]
                else:
                    last_place[item] = written
                    baskets.items[unsigned(written)] = numbers[item]
                    baskets.units[unsigned(written)] = units[line]
                    written += 1
        baskets.starts[basket + 1] = written


@kernel
def _copy(source: Baskets, rows: Array, is_kept: Array, target: Baskets) -> int:
    """Leaves the rows that have a kept item at the start of `rows`, and returns their number."""
    top = count = 0
    for index in range(len(rows)):
        row = rows[index]
        for line in range(unsigned(source.starts[row]), unsigned(source.starts[row + 1])):
            item = source.items[line]
            target.items[unsigned(top)], target.units[unsigned(top)] = item, source.units[line]
            top += is_kept[item]
        if top > target.starts[count]:
            rows[count], target.weights[count] = row, source.weights[row]
            count += 1
            target.starts[count] = top
    return count
