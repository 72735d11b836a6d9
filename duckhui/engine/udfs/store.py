"""The UDF behind hui_create_stream, hui_create_index, hui_refresh and hui_drop."""

import time

import pyarrow as pa

from duckhui.engine.binders import DirectBinder
from duckhui.engine.jobs import read_job
from duckhui.engine.quoting import literal
from duckhui.runtime import interrupts
from duckhui.store import lifecycle
from duckhui.store.transaction import RefreshTransaction


def act(
    job_text: pa.ChunkedArray, fingerprint: pa.ChunkedArray, search_path: pa.ChunkedArray
) -> pa.Array:
    started = time.perf_counter()
    job = read_job(job_text)
    action = {"hui_refresh": lifecycle.refresh, "hui_drop": lifecycle.drop}.get(
        job.request.function, lifecycle.create
    )
    with job.budget, job.cursor() as cursor, interrupts.calling(cursor.interrupt):
        transaction = RefreshTransaction(
            cursor,
            DirectBinder(cursor),
            job.budget,
            job.settings,
            fingerprint[0].as_py(),
            search_path[0].as_py(),
        )
        report = action(transaction, job.request)
        # DuckDB builds the row, because pyarrow.array would import pandas.
        values = [*report, time.perf_counter() - started]
        types = ["VARCHAR"] * 3 + ["BIGINT"] * 3 + ["DOUBLE"]
        names = [*report._fields, "seconds"]
        row = ", ".join(
            f"{name}: {'NULL' if value is None else literal(str(value))}::{type_}"
            for name, value, type_ in zip(names, values, types, strict=True)
        )
        return cursor.sql(f"SELECT {{{row}}}").to_arrow_table().column(0).chunk(0)
