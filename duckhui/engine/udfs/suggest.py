"""The UDF that matches carts with rules."""

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.mining import suggestions


def _sets(rows: pa.ChunkedArray) -> suggestions.Sets:
    starts, items = arrays.lists_to_numpy(arrays.elements(rows).field("items"))
    columns = starts, items, *arrays.fields(rows, "scope")
    return suggestions.Sets(*(each.astype(np.int64) for each in columns))


def suggest(
    job: pa.ChunkedArray, carts: pa.ChunkedArray, rules: pa.ChunkedArray, started: pa.ChunkedArray
) -> pa.Array:
    """`rules` come in the order of their ids, which start at 1."""
    request, budget, *_ = read_job(job, started)
    (cart_ids,), (consequents,) = (
        arrays.fields(carts, "cart_id"),
        arrays.fields(rules, "consequent"),
    )
    given = _sets(carts), _sets(rules), consequents.astype(np.int64)
    with budget:
        served, chosen = suggestions.suggest(*given, request.top_k or 0, budget)
    return arrays.to_structs(
        cart_id=arrays.to_arrow(cart_ids[served]),
        place=arrays.to_arrow(np.arange(len(served)) - np.searchsorted(served, served) + 1),
        rule_id=arrays.to_arrow(chosen + 1),
    )
