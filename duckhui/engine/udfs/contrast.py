"""The UDF that chooses what sets each segment apart."""

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.engine.jobs import read_job
from duckhui.engine.udfs.chance import bundle_columns
from duckhui.engine.udfs.sales import read_scopes, received
from duckhui.execution.contrast import contrasts_of
from duckhui.mining.baskets import numbers_of
from duckhui.mining.chance.contrast import populations_of


def contrast(
    job_text: pa.ChunkedArray, lines: pa.ChunkedArray, spill: pa.ChunkedArray,
    parents: pa.ChunkedArray, scopes: pa.ChunkedArray, groups: pa.ChunkedArray,
    required: pa.ChunkedArray, started: pa.ChunkedArray,
) -> pa.Array:  # fmt: skip
    """Each scope is a segment, and `groups` has the first basket of each group."""
    job, (numbers, table) = read_job(job_text, started), read_scopes(scopes)
    order = np.argsort(table["first"])
    segments = table[order]
    populations = populations_of(segments, np.unique(arrays.to_numpy(arrays.elements(groups))))
    with received(job, lines, spill, segments, parents=parents) as (sales, keys, _):
        wanted = numbers_of(keys, arrays.to_numpy(arrays.elements(required)))
        bundles, compared = contrasts_of(
            sales, segments, populations, job.request, len(keys), wanted, job.budget
        )
    return arrays.to_structs(
        **bundle_columns(bundles, numbers[order], keys, job.budget),
        **{name: arrays.to_arrow(compared[name]) for name in compared.dtype.names or ()},
    )
