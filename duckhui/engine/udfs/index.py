"""The UDF that mines a stored index. It reads the array through a cursor, a batch at a time."""

from functools import partial

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.binders import first_row
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.found import found_rows
from duckhui.engine.udfs.sales import read_scopes
from duckhui.errors import StoreError
from duckhui.execution.lines import Gathered, collect, edges_of
from duckhui.execution.pipeline import mine_spilled
from duckhui.execution.runner import on_threads
from duckhui.execution.scratch import Area
from duckhui.execution.tasks import Search
from duckhui.mining.baskets import Baskets, Sales
from duckhui.mining.constraints import constraints_of
from duckhui.mining.helpers import Array
from duckhui.plan.stored.catalog import find_stored
from duckhui.plan.stored.index import stale
from duckhui.runtime.budget import Budget


def search_index(
    job_text: pa.ChunkedArray,
    promising: pa.ChunkedArray,
    scope: pa.ChunkedArray,
    required: pa.ChunkedArray,
    fingerprint: pa.ChunkedArray,
    started: pa.ChunkedArray,
) -> pa.Array:
    job, (_, scopes) = read_job(job_text, started), read_scopes(scope)
    basket_count = int(scopes["basket_count"][0])
    scopes["stop"] = 1  # Every basket has the key 0.
    with (
        job.budget,
        job.cursor() as cursor,
        on_threads(job.budget, job.settings.temp_directory) as runner,
        runner.scratch.area() as area,
    ):
        cursor.begin()  # The array must be the one that has this fingerprint.
        stored = find_stored(partial(first_row, cursor), job.settings.database, job.request.name)
        if stored.fingerprint != fingerprint[0].as_py():
            raise StoreError(stale(stored.name))
        sizes = f"SELECT count(*), coalesce(sum(frequency), 0) FROM {stored.schema}.items"
        item_count, line_count = first_row(cursor, sizes)
        runner = runner.for_lines(line_count)
        is_promising, edges = np.zeros(item_count + 1, np.bool_), edges_of(scopes)
        is_promising[arrays.to_numpy(arrays.elements(promising))] = True
        batch = runner.piece_lines * basket_count // max(line_count, 1) + 1
        batches = cursor.sql(f"SELECT items, units FROM {stored.schema}.transactions").arrow(batch)
        tasks = (partial(_gathered, rows, is_promising, area, edges) for rows in batches)
        spilled = collect(runner, edges, runner.run("reading the index", tasks))
        wanted = arrays.to_numpy(arrays.elements(required))
        search = Search(constraints_of(job.request), item_count + 1, wanted)
        return found_rows(mine_spilled(spilled, scopes, search))


def _gathered(
    rows: pa.RecordBatch, is_promising: Array, area: Area, edges: Array, _: Budget
) -> Gathered:
    starts, items = arrays.lists_to_numpy(rows.column(0))
    units = arrays.lists_to_numpy(rows.column(1))[1]
    whole = Baskets.join([Baskets(starts, items, units, np.ones(len(rows), np.uint32))])
    kept = whole.with_items(is_promising, 0, whole.size)[0]
    return Gathered.of(area, edges, np.zeros(kept.size, np.uint32), Sales(kept))
