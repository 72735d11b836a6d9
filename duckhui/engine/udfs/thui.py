"""The UDFs of THUI-Mine and Two-Phase."""

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.mining.itemsets import starts_of
from duckhui.mining.thui import candidate_join, cumulative_filter


def slide_filter(
    job: pa.ChunkedArray, pairs: pa.ChunkedArray, quotas: pa.ChunkedArray, started: pa.ChunkedArray
) -> pa.Array:
    budget = read_job(job, started).budget
    low, high, ordinal, twu = arrays.fields(pairs, "low", "high", "ordinal", "twu")
    scope, first, size, quota = arrays.fields(quotas, "scope", "first", "size", "quota")
    order = np.argsort(scope)
    windows = cumulative_filter.Windows(first[order], (first + size)[order], quota[order])
    survivors = cumulative_filter.slide(
        low.astype(np.int64) << 32 | high, ordinal, twu, windows, budget
    )
    rows = survivors["row"]
    return arrays.to_structs(
        scope=arrays.to_arrow(scope[order][survivors["window"]]),
        low=arrays.to_arrow(low[rows]),
        high=arrays.to_arrow(high[rows]),
        ordinal=arrays.to_arrow(ordinal[rows]),
        twu=arrays.to_arrow(survivors["twu"]),
    )


def join(
    job: pa.ChunkedArray,
    itemsets: pa.ChunkedArray,
    levels: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:
    request, budget, *_ = read_job(job, started)
    rows = arrays.elements(itemsets)
    _, items = arrays.lists_to_numpy(rows.field("items"))
    length = len(items) // max(len(rows), 1)
    given = np.column_stack(
        [arrays.to_numpy(rows.field("scope")), items.reshape(len(rows), length)]
    )
    wanted = min(levels[0].as_py(), request.lengths[1] - length)
    joined = [given[:0], *candidate_join.join(given, wanted, budget)]
    lengths = np.repeat([level.shape[1] - 1 for level in joined], list(map(len, joined)))
    return arrays.to_structs(
        scope=arrays.to_arrow(np.concatenate([level[:, 0] for level in joined])),
        items=arrays.to_lists(
            starts_of(lengths),
            arrays.to_arrow(np.concatenate([level[:, 1:].ravel() for level in joined])),
        ),
    )
