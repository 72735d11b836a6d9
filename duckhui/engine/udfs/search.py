"""The UDF that runs the search.

Most plans number the baskets and give each scope its extent. `plan/direct.py` sends the source's own
keys, and one scope that has only thresholds.
"""

from functools import partial
from operator import add

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.found import codes_of, found_rows
from duckhui.mining.baskets import find_runs, gather, number_items
from duckhui.mining.constraints import constraints_of
from duckhui.mining.coui import run as coui
from duckhui.mining.pool import together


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
    values = arrays.elements(dictionary) if arrays.is_list(dictionary) else None
    *extents, min_units, min_counts = (each.tolist() for each in arrays.fields(scopes))
    with watch:
        basket_count = max(map(add, *extents[1:]), default=0) if extents else None
        runs, items = together(
            watch, partial(find_runs, basket, basket_count), partial(number_items, item)
        )
        baskets = gather(runs, items, units)
        numbers, firsts, sizes = extents or ([0], [0], [baskets.size])
        constraints, keys = constraints_of(request), items.keys
        tasks = [
            coui.Scope(
                baskets.between(first, first + size),
                constraints._replace(min_utility=min_utility, min_support=min_support),
            )
            for first, size, min_utility, min_support in watch.over(
                zip(firsts, sizes, min_units, min_counts, strict=True)
            )
        ]
        musts = items.numbers_of(arrays.elements(required).to_pylist())
        del runs, items
        mined = coui.mine(
            tasks, len(keys), musts, watch, keys if values is None else codes_of(values)
        )
    return found_rows(mined._replace(scopes=np.array(numbers, np.uint32)[mined.scopes]), values)
