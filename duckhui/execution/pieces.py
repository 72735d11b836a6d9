"""Baskets as runs, and back as *pieces*: as many of them as a task holds at once."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from duckhui.execution.scratch import Area, Run, Selection, narrowed
from duckhui.mining.arrow import lists_to_numpy, to_arrow, to_lists, to_numpy
from duckhui.mining.baskets import Baskets, Sales
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import starts_of
from duckhui.runtime.budget import Budget


def in_order(keys: Array, sales: Sales) -> tuple[Array, Sales]:
    """Sorted by their keys."""
    if (keys[1:] >= keys[:-1]).all():
        return keys, sales
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable")
    customers = sales.customers[order] if len(sales.customers) else sales.customers
    return keys[order], Sales(sales.baskets.take(order), customers)


def put_baskets(area: Area, keys: Array, sales: Sales) -> Run:
    keys, ((starts, items, units, weights), customers, _) = in_order(keys, sales)
    columns = {
        "key": to_arrow(keys.astype(np.uint32)),
        "items": to_lists(starts, to_arrow(items)),
        "units": to_lists(starts, to_arrow(narrowed(units))),
        "weights": to_arrow(weights),
    }
    if len(customers):
        columns["customers"] = to_arrow(customers)
    return area.put(pa.RecordBatch.from_arrays(list(columns.values()), list(columns)))


def joined(slices: Iterable[pa.RecordBatch]) -> tuple[Array, Sales]:
    """A copy of their keys and baskets."""
    keys, parts, customers = [np.empty(0, np.uint32)], [], [np.empty(0, np.int64)]
    for rows in slices:
        keys.append(to_numpy(rows.column("key")))
        starts, items = lists_to_numpy(rows.column("items"))
        units, weights = to_numpy(rows.column("units").flatten()), to_numpy(rows.column("weights"))
        parts.append(Baskets(starts, items, units, weights))
        if "customers" in rows.schema.names:
            customers.append(to_numpy(rows.column("customers")))
    return np.concatenate(keys), Sales(Baskets.join(parts), np.concatenate(customers))


def pieces(baskets: Selection, lines: int, budget: Budget) -> Iterator[Sales]:
    """Small slices are joined, up to about so many lines."""
    waiting: list[pa.RecordBatch] = []
    held = 0
    for rows in baskets.slices():
        budget.check()
        size = len(rows.column("items").flatten())
        if waiting and held + size > lines:
            yield joined(waiting)[1]
            waiting, held = [], 0
        waiting.append(rows)
        held += size
    if waiting:
        yield joined(waiting)[1]


def single_items(numbers: Array, units: Array, weights: Array) -> Baskets:
    starts = starts_of(np.ones(len(numbers), np.int64))
    return Baskets(starts, numbers.astype(np.uint32), units, weights.astype(np.uint32))
