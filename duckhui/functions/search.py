"""The UDF that runs the search.

Baskets and items arrive as SQL's numbers, which are unsigned, or as the source's own integers.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from duckhui.functions import arrays
from duckhui.functions.found import codes_of, found_rows
from duckhui.functions.goals import make_goal
from duckhui.functions.jobs import read_job
from duckhui.mining import coui
from duckhui.mining.baskets import Baskets, find_runs, gather, number_items
from duckhui.mining.goal import Goal
from duckhui.mining.jit import Array
from duckhui.mining.team import together


def search(
    job: pa.ChunkedArray,
    lines: pa.ChunkedArray,
    scopes: pa.ChunkedArray,
    required: pa.ChunkedArray,
    started: pa.ChunkedArray,
    dictionary: pa.ChunkedArray,
) -> pa.Array:
    request, watch, *_ = read_job(job, started)
    basket, item, units = arrays.fields(lines)
    numbers, firsts, sizes, min_units, min_counts = arrays.fields(scopes)
    values = arrays.elements(dictionary) if arrays.is_list(dictionary) else None
    with watch:
        basket_count = int((firsts + sizes).max(initial=0))
        runs, items = together(
            watch, partial(find_runs, basket, basket_count), partial(number_items, item)
        )
        baskets = gather(runs, items, units)
        if basket.dtype != np.uint32:
            sizes = np.array([baskets.size])
        del runs
        codes = items.keys if values is None else codes_of(values)
        mined = coui.mine(
            list(_scopes(baskets, make_goal(request), firsts, sizes, min_units, min_counts)),
            len(items.keys),
            items.numbers_of(arrays.elements(required).to_pylist()),
            watch,
            codes,
        )
    return found_rows(mined._replace(scopes=numbers[mined.scopes]), values)


def _scopes(baskets: Baskets, goal: Goal, *columns: Array) -> Iterator[coui.Scope]:
    for first, size, min_units, min_count in zip(*(each.tolist() for each in columns), strict=True):
        own_goal = goal._replace(min_utility=min_units, min_support=min_count)
        yield coui.Scope(baskets.between(first, first + size), own_goal)
