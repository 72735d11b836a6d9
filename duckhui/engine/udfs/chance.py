"""The UDFs that count and weigh given itemsets, and that choose bundles."""

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.sales import read_scopes, received
from duckhui.execution import chance
from duckhui.mining.baskets import numbers_of
from duckhui.mining.chance.bundles import Bundles
from duckhui.mining.chance.measuring import Measured, Questions
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.runtime.budget import Budget


def _columns(starts: Array, measured: Measured) -> dict[str, pa.Array]:
    measures, *of_members = measured
    columns = {name: arrays.to_arrow(measures[name]) for name in measures.dtype.names or ()}
    for name, values in zip(measured._fields[1:], of_members, strict=True):
        columns[name] = arrays.to_lists(starts, arrays.to_arrow(values))
    return columns


def measure(
    job_text: pa.ChunkedArray, lines: pa.ChunkedArray, spill: pa.ChunkedArray,
    parents: pa.ChunkedArray, sets: pa.ChunkedArray, started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    """`sets` come in the order of their scopes."""
    job = read_job(job_text, started)
    names = ("first", "stop", "consequent", "is_weighed", "is_visited", "is_covered")
    fields = dict(zip(names, arrays.fields(sets, *names), strict=True))
    starts, item_ids = arrays.lists_to_numpy(arrays.elements(sets).field("items"))
    scopes = make_scopes(fields["first"], fields["stop"], 0, 1)
    with received(job, lines, spill, scopes, parents=parents) as (sales, keys, _):
        fields["consequent"] = numbers_of(keys, fields["consequent"])
        questions = Questions.about(starts, numbers_of(keys, item_ids), **fields)
        measured = chance.measure(sales, scopes, questions, len(keys), job.budget)
    ids = arrays.to_arrow(*arrays.fields(sets, "asked_id"))
    return arrays.to_structs(asked_id=ids, **_columns(starts, measured))


def bundles(
    job_text: pa.ChunkedArray, lines: pa.ChunkedArray, spill: pa.ChunkedArray,
    parents: pa.ChunkedArray, scopes: pa.ChunkedArray, required: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    job, (numbers, table) = read_job(job_text, started), read_scopes(scopes)
    with received(job, lines, spill, table, parents=parents) as (sales, keys, _):
        wanted = numbers_of(keys, arrays.to_numpy(arrays.elements(required)))
        chosen = chance.bundles_of(sales, table, job.request, len(keys), wanted, job.budget)
    return arrays.to_structs(**bundle_columns(chosen, numbers, keys, job.budget))


def bundle_columns(
    chosen: Bundles, scope_numbers: Array, keys: Array, budget: Budget
) -> dict[str, pa.Array]:
    itemsets, measured = chosen
    budget.check_results(itemsets.size, len(itemsets.items))
    items = keys[itemsets.items].astype(np.uint32)
    return {
        "scope": arrays.to_arrow(scope_numbers[itemsets.scopes].astype(np.uint32)),
        "items": arrays.to_lists(itemsets.starts, arrays.to_arrow(items)),
        "place": arrays.to_arrow(np.arange(itemsets.size)),
        **_columns(itemsets.starts, measured),
    }
