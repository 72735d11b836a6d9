"""The UDFs that count and weigh given itemsets, and that choose bundles."""

from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.search import SCOPE
from duckhui.mining.baskets import Sales, find_runs, gather, number_items
from duckhui.mining.chance.bundles import choose_bundles
from duckhui.mining.chance.measuring import Measured, Measurer, Questions
from duckhui.mining.chance.vertical import Vertical
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.pool import together

_LEAST_SHARE = 2000  # itemsets that are worth a thread, which must lay the baskets out too


def _numbers(keys: Array, item_ids: Array) -> Array:
    """0 for an item without lines."""
    numbers = np.searchsorted(keys, item_ids).clip(max=len(keys) - 1)
    return np.where(keys[numbers] == item_ids, numbers, 0)


def _read_sales(
    lines: pa.ChunkedArray, buyers: pa.ChunkedArray, basket_count: int
) -> tuple[Sales, Array]:
    basket, item, units = arrays.fields(lines, "basket", "item", "units")
    items = number_items(item)
    baskets = gather(
        find_runs(basket, max(basket_count, int(basket.max(initial=0)) + 1)), items, units
    )
    bought, buyer = arrays.fields(buyers, "basket", "customer")
    customers = np.zeros(baskets.size if len(bought) else 0, np.int64)
    customers[bought] = buyer
    return Sales(baskets, customers), items.keys


def _columns(starts: Array, measured: Measured) -> dict[str, pa.Array]:
    measures, *of_members = measured
    columns = {name: arrays.to_arrow(measures[name]) for name in measures.dtype.names or ()}
    for name, values in zip(measured._fields[1:], of_members, strict=True):
        columns[name] = arrays.to_lists(starts, arrays.to_arrow(values))
    return columns


def measure(
    job: pa.ChunkedArray, lines: pa.ChunkedArray, buyers: pa.ChunkedArray, sets: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    """`sets` come in the order of their scopes."""
    budget = read_job(job, started).budget
    names = ("first", "stop", "consequent", "is_weighed", "is_visited", "is_covered")
    fields = dict(zip(names, arrays.fields(sets, *names), strict=True))
    starts, item_ids = arrays.lists_to_numpy(arrays.elements(sets).field("items"))
    sales, keys = _read_sales(lines, buyers, int(fields["stop"].max(initial=0)))
    fields["consequent"] = _numbers(keys, fields["consequent"])
    questions = Questions.about(starts, _numbers(keys, item_ids), **fields)

    def work(first: int, stop: int) -> Measured:
        vertical = Vertical.empty(sales.baskets, fields["first"], fields["stop"], len(keys))
        return Measurer(sales, vertical, budget).measure(questions.some(first, stop))

    size = len(questions.asked)
    edges = np.linspace(0, size, min(budget.threads, size // _LEAST_SHARE + 1) + 1, dtype=int)
    with budget:
        parts = together(budget, *(partial(work, *share) for share in pairwise(edges)))
    ids = arrays.to_arrow(*arrays.fields(sets, "asked_id"))
    return arrays.to_structs(asked_id=ids, **_columns(starts, Measured.join(parts)))


def bundles(
    job: pa.ChunkedArray, lines: pa.ChunkedArray, buyers: pa.ChunkedArray, scopes: pa.ChunkedArray,
    required: pa.ChunkedArray, started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    request, budget, *_ = read_job(job, started)
    numbers, *extents = arrays.fields(scopes, *SCOPE)
    table = make_scopes(*extents)
    sales, keys = _read_sales(lines, buyers, int(table["stop"].max(initial=0)))
    wanted = _numbers(keys, arrays.to_numpy(arrays.elements(required)))
    with budget:
        itemsets, measured = choose_bundles(request, len(keys), wanted, sales, table, budget)
    budget.check_results(itemsets.size, len(itemsets.items))
    items = keys[itemsets.items].astype(np.uint32)
    return arrays.to_structs(
        scope=arrays.to_arrow(numbers[itemsets.scopes].astype(np.uint32)),
        items=arrays.to_lists(itemsets.starts, arrays.to_arrow(items)),
        place=arrays.to_arrow(np.arange(itemsets.size)),
        **_columns(itemsets.starts, measured),
    )
