"""Between Arrow and NumPy arrays.

Arrays are built from buffers because `pyarrow.array` imports pandas, which takes longer than
most queries.
"""

import numpy as np
import pyarrow as pa

from duckhui.mining.helpers import Array


def to_numpy(values: pa.Array) -> Array:
    dtype = np.dtype(str(values.type))
    if len(values) == 0:
        return np.empty(0, dtype)
    return np.frombuffer(values.buffers()[1], dtype, len(values), values.offset * dtype.itemsize)


def lists_to_numpy(lists: pa.Array) -> tuple[Array, Array]:
    """The starts, from zero, and the elements."""
    if len(lists) == 0:
        return np.zeros(1, np.int64), to_numpy(lists.values)[:0]
    # Not by its offsets, which need not be in order under arrow_output_list_view.
    lengths = to_numpy(lists.value_lengths())
    return np.append(0, np.cumsum(lengths, dtype=np.int64)), to_numpy(lists.flatten())


def to_arrow(values: Array) -> pa.Array:
    # Always in Arrow's own memory. Freeing Python's takes the GIL, and DuckDB 1 waits for that on
    # one thread while it holds the GIL on another.
    buffer = values.base
    if not isinstance(buffer, pa.Buffer) or buffer.size != values.nbytes:
        buffer = pa.allocate_buffer(values.nbytes)
        np.frombuffer(buffer, values.dtype)[:] = values
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def to_lists(starts: Array, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(to_arrow(starts.astype(np.int32)), values)


def to_structs(**columns: pa.Array) -> pa.Array:
    return pa.StructArray.from_arrays(list(columns.values()), list(columns))
