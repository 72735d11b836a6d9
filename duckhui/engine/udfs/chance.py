"""The UDFs that weigh itemsets against chance: for given ones, and to choose bundles."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.search import SCOPE
from duckhui.mining.baskets import Baskets, find_runs, gather, number_items
from duckhui.mining.chance.bundles import choose_bundles
from duckhui.mining.chance.measuring import ASKED, Measurer
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.constraints import constraints_of
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.pool import together

_LEAST_SHARE = 2000  # itemsets that are worth a thread, which must lay the baskets out too


class _Sales(NamedTuple):
    baskets: Baskets
    keys: Array  # by item number: the item_id of SQL
    customers: Array

    def numbers(self, item_ids: Array) -> Array:
        """0 for an item without lines."""
        numbers = np.searchsorted(self.keys, item_ids).clip(max=len(self.keys) - 1)
        return np.where(self.keys[numbers] == item_ids, numbers, 0)


def _read_sales(lines: pa.ChunkedArray, buyers: pa.ChunkedArray, basket_count: int) -> _Sales:
    basket, item, units = arrays.fields(lines, "basket", "item", "units")
    items = number_items(item)
    baskets = gather(
        find_runs(basket, max(basket_count, int(basket.max(initial=0)) + 1)), items, units
    )
    bought, buyer = arrays.fields(buyers, "basket", "customer")
    customers = np.zeros(baskets.size if len(bought) else 0, np.int64)
    customers[bought] = buyer
    return _Sales(baskets, items.keys, customers)


def _columns(measures: Array) -> dict[str, pa.Array]:
    return {name: arrays.to_arrow(measures[name]) for name in measures.dtype.names or ()}


def measure(
    job: pa.ChunkedArray, lines: pa.ChunkedArray, buyers: pa.ChunkedArray, sets: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    """`sets` come in the order of their scopes."""
    budget = read_job(job, started).budget
    names = ("asked_id", "first_basket", "end_basket", "support", "consequent")
    ids, firsts, stops, supports, consequents = arrays.fields(sets, *names)
    starts, item_ids = arrays.lists_to_numpy(arrays.elements(sets).field("items"))
    sales = _read_sales(lines, buyers, int(stops.max(initial=0)))
    asked, items = np.empty(len(ids), ASKED), sales.numbers(item_ids)
    asked["first"], asked["stop"], asked["support"] = firsts, stops, supports
    asked["consequent"] = sales.numbers(consequents)

    def work(first: int, stop: int) -> Array:
        vertical = Vertical.empty(sales.baskets, firsts, stops, len(sales.keys))
        measurer = Measurer(sales.baskets, sales.customers, vertical, budget)
        return measurer.measure(starts[first : stop + 1], items, asked[first:stop]).measures

    edges = np.linspace(
        0, len(ids), min(budget.threads, len(ids) // _LEAST_SHARE + 1) + 1, dtype=int
    )
    with budget:
        parts = together(budget, *(partial(work, *share) for share in pairwise(edges)))
    return arrays.to_structs(asked_id=arrays.to_arrow(ids), **_columns(np.concatenate(parts)))


def bundles(
    job: pa.ChunkedArray, lines: pa.ChunkedArray, buyers: pa.ChunkedArray, scopes: pa.ChunkedArray,
    required: pa.ChunkedArray, started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    request, budget, *_ = read_job(job, started)
    numbers, *extents = arrays.fields(scopes, *SCOPE)
    table = make_scopes(*extents)
    sales = _read_sales(lines, buyers, int(table["stop"].max(initial=0)))
    wanted = sales.numbers(arrays.to_numpy(arrays.elements(required)))
    with budget:
        itemsets, measured = choose_bundles(
            sales.baskets, sales.customers, table, request, constraints_of(request), len(sales.keys),
            wanted, budget,
        )  # fmt: skip
    items = sales.keys[itemsets.items].astype(np.uint32)
    return arrays.to_structs(
        scope=arrays.to_arrow(numbers[itemsets.scopes].astype(np.uint32)),
        items=arrays.to_lists(itemsets.starts, arrays.to_arrow(items)),
        units=arrays.to_arrow(itemsets.utilities),
        support=arrays.to_arrow(itemsets.supports),
        place=arrays.to_arrow(np.arange(itemsets.size)),
        member_units=arrays.to_lists(itemsets.starts, arrays.to_arrow(measured.member_units)),
        **_columns(measured.measures),
    )
