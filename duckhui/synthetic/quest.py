"""The basket model of IBM's Quest generator (Agrawal and Srikant, 1994), with utilities.

Shoppers put whole patterns of items in their baskets, but leave some of each pattern out.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]

_BATCH_LINES = 200_000
_SCHEMA = pa.schema(
    {"basket": pa.int64(), "item": pa.int32(), "quantity": pa.int32(), "profit": pa.int32()}
)


class Shape(NamedTuple):
    baskets: int
    basket_length: float
    pattern_length: float
    items: int
    patterns: int
    max_quantity: int


class _Patterns(NamedTuple):
    starts: Array
    items: Array
    popularity: Array
    corruption: Array  # the chance of leaving one more item out


def stream_lines(shape: Shape, seed: int) -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(_SCHEMA, _batches(shape, np.random.default_rng(seed)))


def _batches(shape: Shape, chance: np.random.Generator) -> Iterator[pa.RecordBatch]:
    patterns = _draw_patterns(shape, chance)
    profits = np.clip(chance.lognormal(4, 1, shape.items), 1, 1000).astype(np.int32)
    batch = max(1, int(_BATCH_LINES / max(shape.basket_length, shape.pattern_length, 1)))
    for first in range(0, shape.baskets, batch):
        basket, item = _fill_baskets(min(batch, shape.baskets - first), shape, patterns, chance)
        quantity = chance.integers(1, shape.max_quantity + 1, len(item), np.int32)
        columns = [basket + first + 1, (item + 1).astype(np.int32), quantity, profits[item]]
        yield pa.record_batch(columns, schema=_SCHEMA)


def _lengths(mean: float, count: int, chance: np.random.Generator) -> Array:
    return 1 + chance.poisson(max(mean - 1, 0), count)


def _draw_patterns(shape: Shape, chance: np.random.Generator) -> _Patterns:
    patterns: list[Array] = [np.empty(0, np.int64)]
    for length in np.minimum(_lengths(shape.pattern_length, shape.patterns, chance), shape.items):
        # A pattern shares about half of its items with the one before it.
        shared = chance.permutation(patterns[-1])[: round(length * min(chance.exponential(0.5), 1))]
        fresh = chance.choice(shape.items, length, replace=False)
        patterns.append(np.concatenate([shared, fresh[~np.isin(fresh, shared)]])[:length])
    popularity = chance.exponential(1, shape.patterns)
    return _Patterns(
        np.cumsum([len(pattern) for pattern in patterns]),
        np.concatenate(patterns),
        popularity / popularity.sum(),
        np.clip(chance.normal(0.5, 0.1, shape.patterns), 0, 0.95),
    )


def _fill_baskets(
    count: int, shape: Shape, patterns: _Patterns, chance: np.random.Generator
) -> tuple[Array, Array]:
    """The basket and item of each line, sorted and without repeats."""
    ends = np.cumsum(_lengths(shape.basket_length, count, chance))
    # Every pick adds an item at least, so this many always suffice.
    picks = chance.choice(shape.patterns, ends[-1] + count, p=patterns.popularity)
    lengths = np.diff(patterns.starts)[picks]
    kept = np.maximum(1, lengths + 1 - chance.geometric(1 - patterns.corruption[picks]))

    # A pattern that straddles the end of a basket goes to the side that holds more of it.
    steps = np.arange(1, count + 1)
    stops = np.searchsorted(np.cumsum(kept) - kept / 2, ends)
    stops = np.maximum.accumulate(np.maximum(stops - steps, 0)) + steps  # No basket stays empty.
    basket_of_pick = np.repeat(np.arange(count), np.diff(stops, prepend=0))
    picks, lengths, kept = picks[: stops[-1]], lengths[: stops[-1]], kept[: stops[-1]]

    pick = np.repeat(np.arange(len(picks)), lengths)
    place = np.arange(len(pick)) - (np.cumsum(lengths) - lengths)[pick]
    shuffled = np.argsort(pick + chance.random(len(pick)))
    chosen = shuffled[place < kept[pick]]
    item = patterns.items[patterns.starts[picks[pick[chosen]]] + place[chosen]]
    lines = np.sort(basket_of_pick[pick[chosen]] * shape.items + item)
    return np.divmod(lines[np.diff(lines, prepend=-1) > 0], shape.items)
