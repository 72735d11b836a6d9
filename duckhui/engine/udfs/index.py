"""The UDF that mines a stored index. It reads the array through a cursor, a batch at a time."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from duckhui.engine import arrays
from duckhui.engine.binders import first_row
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.found import found_rows
from duckhui.errors import LimitError, StoreError
from duckhui.execution.partition import StoredBaskets
from duckhui.execution.pipeline import Pipeline
from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import constraints_of
from duckhui.plan.search import BYTES_PER_LINE
from duckhui.plan.stored.catalog import find_stored
from duckhui.plan.stored.index import stale

_BATCH_LINES = 1_000_000


def search_index(
    job_text: pa.ChunkedArray,
    promising: pa.ChunkedArray,
    scope: pa.ChunkedArray,
    required: pa.ChunkedArray,
    fingerprint: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:
    job = read_job(job_text, started)
    numbers, positions, frequencies = arrays.fields(promising, "item", "position", "frequency")
    basket_count, min_utility, min_support = (
        int(each[0]) for each in arrays.fields(scope, "end_basket", "min_units", "min_count")
    )
    if basket_count >= 2**32:
        raise LimitError("An index can be mined up to 4 billion baskets: index a part of the data.")
    constraints = constraints_of(job.request)
    capacity = job.settings.memory_bytes // BYTES_PER_LINE
    with job.budget, job.cursor() as cursor:
        cursor.begin()  # Every pass must read the same array.
        stored = find_stored(partial(first_row, cursor), job.settings.database, job.request.name)
        if stored.fingerprint != fingerprint[0].as_py():
            raise StoreError(stale(stored.name))
        sizes = f"SELECT count(*), coalesce(sum(frequency), 0) FROM {stored.schema}.items"
        item_count, line_count = first_row(cursor, sizes)
        ranks, supports = np.full(item_count + 1, -1, np.int32), np.zeros(item_count + 1, np.int64)
        ranks[numbers[np.argsort(positions)]] = np.arange(len(numbers))
        supports[numbers] = frequencies
        batch = min(_BATCH_LINES, capacity // 4) * basket_count // max(line_count, 1) + 1
        scan = partial(_scan, cursor, stored.schema, batch)
        itemsets = Pipeline(
            StoredBaskets(scan, ranks, supports, basket_count),
            min_utility,
            min_support,
            arrays.to_numpy(arrays.elements(required)),
            capacity,
            job.settings.temp_directory,
            job.budget,
        ).mine(constraints)
    return found_rows(itemsets)


def _scan(cursor: DuckDBPyConnection, schema: str, batch_size: int) -> Iterator[Baskets]:
    for batch in cursor.sql(f"SELECT items, units FROM {schema}.transactions").arrow(batch_size):
        starts, items = arrays.lists_to_numpy(batch.column(0))
        _, units = arrays.lists_to_numpy(batch.column(1))
        yield Baskets(starts, items, units, np.ones(len(batch), np.uint32))
