"""The first stage: lines in any order are shuffled by basket, and gathered into runs of baskets."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.execution.pieces import put_baskets
from duckhui.execution.runner import Runner
from duckhui.execution.scratch import Area, Run, Selection, narrowed
from duckhui.mining.arrow import to_arrow, to_numpy
from duckhui.mining.baskets import Sales, find_runs, gather, number_items, numbers_of
from duckhui.mining.helpers import Array
from duckhui.mining.hierarchy import NO_PARENTS
from duckhui.runtime.budget import Budget

_MOST_BUCKETS = 2**16 - 1
_WIDE_TYPE = b"duckhui.type"


def bucket_count(lines: int, runner: Runner) -> int:
    return min(max(lines // runner.piece_lines + 1, 2 * runner.width), _MOST_BUCKETS)


class Shuffle:
    """Takes lines from any threads. Their column `key` is a hash of the basket."""

    def __init__(
        self, area: Area, buckets: int, run_lines: int,
        on_run: Callable[[pa.RecordBatch], object] = len,
    ) -> None:  # fmt: skip
        self._area, self._buckets, self._run_lines, self._on_run = area, buckets, run_lines, on_run
        self._waiting: list[pa.RecordBatch] = []
        self._runs: list[Run] = []
        self._held, self._lock = 0, threading.Lock()

    def add(self, lines: pa.RecordBatch) -> None:
        with self._lock:
            self._waiting.append(lines)
            self._held += len(lines)
            if self._held < self._run_lines:
                return
            waiting, self._waiting, self._held = self._waiting, [], 0
        self._write(waiting)

    def finish(self) -> list[Run]:
        if self._held:
            self._write(self._waiting)
        return self._runs

    def _write(self, waiting: list[pa.RecordBatch]) -> None:
        lines = one_batch(waiting)
        waiting.clear()
        self._on_run(lines)
        buckets = (to_numpy(lines.column("key")) % np.uint64(self._buckets)).astype(np.uint16)
        order = np.argsort(buckets, kind="stable")  # The lines of a basket stay together.
        lines = _narrowed(lines.drop_columns("key")).take(to_arrow(order))
        self._runs.append(self._area.put(lines.append_column("key", to_arrow(buckets[order]))))


def _narrowed(lines: pa.RecordBatch) -> pa.RecordBatch:
    for place, (field, column) in enumerate(zip(lines.schema, lines.columns, strict=True)):
        if pa.types.is_signed_integer(field.type) and not column.null_count:
            own = to_arrow(narrowed(to_numpy(column)))
            note = {_WIDE_TYPE: str(field.type)}
            lines = lines.set_column(place, field.with_type(own.type).with_metadata(note), own)
    return lines


def read_bucket(bucket: Selection) -> pa.RecordBatch | None:
    """Its lines, in the types that they came in."""
    alike: dict[tuple[pa.DataType, ...], list[pa.RecordBatch]] = {}
    for lines in bucket.slices():
        alike.setdefault(tuple(lines.schema.types), []).append(lines)
    parts = []
    while alike:
        lines = one_batch(alike.popitem()[1])
        parts.append(lines.cast(pa.schema(map(_as_given, lines.schema))))
    return one_batch(parts) if parts else None


def _as_given(field: pa.Field) -> pa.Field:
    wide = (field.metadata or {}).get(_WIDE_TYPE)
    return pa.field(field.name, pa.type_for_alias(wide.decode())) if wide else field


def one_batch(batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch:
    table = pa.Table.from_batches(batches)
    texts = (pa.string(), pa.string_view())  # The first holds 2 GB, and `take` refuses the second.
    fields = (f.with_type(pa.large_string()) if f.type in texts else f for f in table.schema)
    return table.cast(pa.schema(fields)).combine_chunks().to_batches()[0]


class Spilled(NamedTuple):
    """Baskets in runs. Their key is their place among the scopes."""

    runner: Runner
    runs: list[Run]
    edges: Array  # keys, rising: each first and stop of a scope
    lines_before: Array  # by edge
    baskets_before: Array
    longest: int
    net: int  # of all the lines
    parents: Array = NO_PARENTS  # as in `Sales`

    def lines_until(self, keys: Array) -> Array:
        return self.lines_before[np.searchsorted(self.edges, keys)]


class Gathered(NamedTuple):
    runs: list[Run]
    sums: Array  # lines and baskets, before each edge
    longest: int
    net: int

    @classmethod
    def of(cls, area: Area, edges: Array, keys: Array, sales: Sales) -> "Gathered":
        lengths, places = np.diff(sales.baskets.starts), np.searchsorted(edges, keys, side="right")
        sums = [np.bincount(places, each, len(edges) + 1)[:-1] for each in (lengths, None)]
        run, before = put_baskets(area, keys, sales), np.cumsum(sums, axis=1).astype(np.int64)
        return cls([run], before, int(lengths.max(initial=0)), int(sales.baskets.units.sum()))


def edges_of(scopes: Array) -> Array:
    return np.union1d(scopes["first"], scopes["stop"])


def collect(runner: Runner, edges: Array, parts: Iterable[Gathered]) -> Spilled:
    runs, sums, longest, net = [], np.zeros((2, len(edges)), np.int64), 1, 0
    for part in parts:
        runs += part.runs
        sums += part.sums
        longest = max(longest, part.longest)
        net += part.net
    return Spilled(runner, runs, edges, sums[0], sums[1], longest, net)


Prepare = Callable[[pa.RecordBatch, Budget], pa.RecordBatch]


def gather_buckets(
    runner: Runner, buckets: Iterable[Selection], area: Area, edges: Array, item_keys: Array,
    prepare: Prepare,
) -> Spilled:  # fmt: skip
    """`prepare` gives a bucket the columns basket, item and units, and maybe place and buyer."""
    tasks = (partial(_gather, bucket, area, edges, item_keys, prepare) for bucket in buckets)
    return collect(runner, edges, filter(None, runner.run("gathering baskets", tasks)))


def _gather(
    bucket: Selection, area: Area, edges: Array, item_keys: Array, prepare: Prepare, budget: Budget
) -> Gathered | None:
    if (lines := read_bucket(bucket)) is None:
        return None
    lines = prepare(lines, budget)
    if not len(lines):  # None of its baskets has a time.
        return None
    runs, items = find_runs(lines.column("basket")), number_items(to_numpy(lines.column("item")))
    numbers = numbers_of(item_keys, items.keys).astype(np.uint32)
    units = to_numpy(lines.column("units"))
    baskets = gather(runs, items._replace(numbers=numbers[items.numbers]), units)
    own = {
        name: to_numpy(lines.column(name))[runs.edges[runs.order[runs.starts[:-1]]]]
        for name in {"place", "buyer"} & set(lines.schema.names)
    }
    sales = Sales(baskets, own["buyer"]) if "buyer" in own else Sales(baskets)
    return Gathered.of(area, edges, own.get("place", np.zeros(baskets.size, np.uint32)), sales)
