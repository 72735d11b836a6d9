"""Receiving the lines of `sql/hand_over.sql`: few as one list, and many a vector at a time."""

import contextlib
import threading
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays, spills
from duckhui.engine.jobs import Job, read_job
from duckhui.errors import LimitError
from duckhui.execution.lines import Shuffle, Spilled, bucket_count, edges_of, gather_buckets
from duckhui.execution.runner import on_threads
from duckhui.execution.scratch import Selection
from duckhui.mining.baskets import Sales, find_runs, gather, number_items
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.hierarchy import renumbered
from duckhui.mining.numbering import number_keys
from duckhui.mining.pool import together
from duckhui.runtime import interrupts
from duckhui.runtime.budget import Budget


class Received(NamedTuple):
    sales: Sales | Spilled
    item_keys: Array  # by item number, as `Items.keys`
    scopes: Array

    def under(self, parents: pa.ChunkedArray | None) -> "Received":
        """With the hierarchy, which SQL gives by item key."""
        if parents is None:
            return self
        own = renumbered(arrays.to_numpy(arrays.elements(parents)), self.item_keys)
        return self._replace(sales=self.sales._replace(parents=own))


def read_scopes(scopes: pa.ChunkedArray) -> tuple[Array, Array]:
    """Their numbers in SQL, and their SCOPE records."""
    names = ("scope", "first_basket", "end_basket", "min_units", "min_count", "min_fraction")
    numbers, *extents = arrays.fields(scopes, *names)
    return numbers, make_scopes(*extents)


@contextlib.contextmanager
def received(
    job: Job,
    lines: pa.ChunkedArray,
    spill: pa.ChunkedArray,
    scopes: Array,
    are_numbered: bool = True,
    parents: pa.ChunkedArray | None = None,
) -> Iterator[Received]:
    """Baskets that are not numbered from 0 are any integers or texts, all in one scope."""
    with job.budget:
        if (token := spill[0].as_py()) is None:
            yield _from_list(job, arrays.elements(lines), scopes, are_numbered).under(parents)
            return
        own, resources = spills.take(token)
        with resources:
            job.budget.check()
            yield _still_open(own).gather(job, scopes, are_numbered).under(parents)


def _from_list(job: Job, lines: pa.StructArray, scopes: Array, are_numbered: bool) -> Received:
    basket, count = lines.field("basket"), None
    if are_numbered:  # A line may belong to no scope.
        count = max(
            int(scopes["stop"].max(initial=0)), int(arrays.to_numpy(basket).max(initial=0)) + 1
        )
    item, units = (arrays.to_numpy(lines.field(name)) for name in ("item", "units"))
    runs, items = together(
        job.budget, partial(find_runs, basket, count), partial(number_items, item)
    )
    sales = Sales(gather(runs, items, units))
    if not are_numbered:
        scopes["stop"] = scopes["basket_count"] = sales.baskets.size
    if lines.type.get_field_index("buyer") >= 0:
        sales = sales._replace(customers=np.zeros(sales.baskets.size, np.int64))
        sales.customers[arrays.to_numpy(basket)] = arrays.to_numpy(lines.field("buyer"))
    return Received(sales, items.keys, scopes)


class _Spill:
    def __init__(self, job: Job, lines: int, weight: int, resources: contextlib.ExitStack) -> None:
        """`weight` is the number of lines that would take as much room, with their texts."""
        resources.enter_context(job.budget)
        self.resources = resources
        self.failure: BaseException | None = None
        self.job, self._lines, self._added = job, lines, 0
        runner = resources.enter_context(on_threads(job.budget, job.settings.temp_directory))
        self._runner = runner.for_lines(weight)
        self._for_lines = resources.enter_context(contextlib.ExitStack())
        self._buckets, self._lock = bucket_count(weight, self._runner), threading.Lock()
        area = self._for_lines.enter_context(self._runner.scratch.area())
        self.shuffle = Shuffle(
            area, self._buckets, self._runner.piece_lines * lines // weight, self._note
        )
        self._item_keys = np.empty(0, np.int32)

    def _note(self, lines: pa.RecordBatch) -> None:
        item = arrays.to_numpy(lines.column("item"))
        keys = number_keys(item).keys.astype(item.dtype)
        with self._lock:
            self._item_keys = np.union1d(self._item_keys.astype(item.dtype), keys)
            self._added += len(lines)
        self.job.budget.say(f"{min(self._added / self._lines, 0.99):.0%} read")

    def gather(self, job: Job, scopes: Array, are_numbered: bool) -> Received:
        runs, runner = self.shuffle.finish(), self._runner._replace(budget=job.budget)
        area = self.resources.enter_context(runner.scratch.area())
        keys = np.insert(self._item_keys, 0, 0)
        buckets = (Selection(runs, key, key + 1) for key in range(self._buckets))
        prepare = partial(_with_places, are_numbered)
        with self._for_lines:
            spilled = gather_buckets(runner, buckets, area, edges_of(scopes), keys, prepare)
        if not are_numbered:
            scopes["basket_count"] = spilled.baskets_before[-1]
        return Received(spilled, keys, scopes)


def _with_places(are_numbered: bool, lines: pa.RecordBatch, _: Budget) -> pa.RecordBatch:
    return lines.append_column("place", lines.column("basket")) if are_numbered else lines


def _still_open(spill: _Spill | None) -> _Spill:
    if spill is None:
        raise LimitError("The query was interrupted, or ran past its timeout.")
    return spill


def open_spill(
    job_text: pa.ChunkedArray, lines: pa.ChunkedArray, weight: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    job, token, resources = read_job(job_text, started), spills.new_token(), contextlib.ExitStack()
    spill = _Spill(job, lines[0].as_py(), weight[0].as_py(), resources)
    resources.enter_context(interrupts.on_interrupt(partial(spills.close, token)))
    if job.budget.timeout:  # SQL may end the query itself.
        seconds = job.budget.started + job.budget.timeout - time.time()
        timer = threading.Timer(max(seconds, 0) + 5, spills.close, [token])
        timer.daemon = True
        timer.start()
        resources.callback(timer.cancel)
    spills.keep(token, job.connection, spill, resources)
    return arrays.to_structs(token=arrays.to_arrow(np.array([token])))


def add_lines(tokens: pa.ChunkedArray, lines: pa.ChunkedArray) -> None:
    spill = _still_open(spills.find(tokens[0].as_py()))
    try:
        spill.job.budget.check()
        for chunk in () if spill.failure else lines.chunks:
            spill.shuffle.add(pa.RecordBatch.from_struct_array(chunk))
    except BaseException as failure:
        spill.failure = spill.failure or failure
        spill.resources.close()
    if spill.failure:  # Any thread may be the one whose error DuckDB reports.
        raise spill.failure
