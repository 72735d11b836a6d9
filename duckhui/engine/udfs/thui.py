"""The UDFs of THUI-Mine and Two-Phase."""

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.errors import LimitError
from duckhui.mining.itemsets import starts_of
from duckhui.mining.thui import candidate_join, cumulative_filter
from duckhui.runtime.budget import MOST_CANDIDATES, TOO_MANY_CANDIDATES


def slide_filter(
    job: pa.ChunkedArray, pairs: pa.ChunkedArray, quotas: pa.ChunkedArray, started: pa.ChunkedArray
) -> pa.Array:
    budget = read_job(job, started).budget
    low, high, ordinal, twu = arrays.fields(pairs, "low", "high", "ordinal", "twu")
    scope, *columns = arrays.fields(quotas, "scope", "first", "stop", "quota", "least_twu")
    order = np.argsort(scope)
    windows = cumulative_filter.Windows(*(column[order] for column in columns))
    pair = low.astype(np.int64) * (int(high.max(initial=0)) + 1) + high
    by_pair = cumulative_filter.order_of(pair, ordinal)
    survivors = cumulative_filter.slide(
        pair[by_pair], ordinal[by_pair], twu[by_pair], windows, budget
    )
    rows = by_pair[survivors["row"]]
    return arrays.to_structs(
        scope=arrays.to_arrow(scope[order][survivors["window"]]),
        low=arrays.to_arrow(low[rows]),
        high=arrays.to_arrow(high[rows]),
        ordinal=arrays.to_arrow(ordinal[rows]),
        twu=arrays.to_arrow(survivors["twu"]),
        window_twu=arrays.to_arrow(survivors["window_twu"]),
    )


def join(
    job: pa.ChunkedArray, pairs: pa.ChunkedArray, room: pa.ChunkedArray, started: pa.ChunkedArray
) -> pa.Array:
    request, budget, *_ = read_job(job, started)
    given = np.column_stack(arrays.fields(pairs, "scope", "low", "high"))
    joined = candidate_join.join_all(given, request.lengths[1], room[0].as_py(), budget)
    levels = [given[:0], *joined]
    lengths = np.repeat([level.shape[1] - 1 for level in levels], list(map(len, levels)))
    return arrays.to_structs(
        scope=arrays.to_arrow(np.concatenate([level[:, 0] for level in levels])),
        items=arrays.to_lists(
            starts_of(lengths),
            arrays.to_arrow(np.concatenate([level[:, 1:].ravel() for level in levels])),
        ),
    )


def extend(
    job: pa.ChunkedArray,
    sets: pa.ChunkedArray,
    is_apriori: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:
    """The next level's candidates, by the keys of sql/levels.sql."""
    budget = read_job(job, started).budget
    scope, set_id, extends = arrays.fields(sets, "scope", "set_id", "extends")
    if not extends.any():
        return _keyed(scope[:0], set_id[:0], scope[:0])
    _, items = arrays.lists_to_numpy(arrays.elements(sets).field("items"))
    level = np.column_stack([scope, items.reshape(len(scope), -1)])
    order = candidate_join.order_of(level)
    joined = candidate_join.join(
        level[order], extends[order], is_apriori[0].as_py(), MOST_CANDIDATES, budget
    )
    if joined is None:
        raise LimitError(TOO_MANY_CANDIDATES)
    candidates, prefixes = joined
    return _keyed(candidates[:, 0], set_id[order][prefixes], candidates[:, -1])


def _keyed(scopes: arrays.Array, prefixes: arrays.Array, items: arrays.Array) -> pa.Array:
    keys = prefixes.astype(np.int64) << 32 | items
    return arrays.to_structs(scope=arrays.to_arrow(scopes), key=arrays.to_arrow(keys))
