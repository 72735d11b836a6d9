"""Between the Arrow values of a UDF call and NumPy arrays.

Arrays are built from buffers because `pyarrow.array` imports pandas, which takes longer than
most queries.
"""

from collections.abc import Callable
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from duckhui.errors import DataError, Error, for_sql
from duckhui.runtime import interrupts

Array = NDArray[Any]
INTERRUPTED = "The search was interrupted."


def to_numpy(values: pa.Array) -> Array:
    dtype = np.dtype(str(values.type))
    if len(values) == 0:
        return np.empty(0, dtype)
    return np.frombuffer(values.buffers()[1], dtype, len(values), values.offset * dtype.itemsize)


def members(argument: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """The fields of a struct argument, each as if it were an argument."""
    return dict(zip((field.name for field in argument.type), argument.flatten(), strict=True))


def elements(argument: pa.ChunkedArray) -> pa.Array:
    """The elements of a list argument. SQL's list() of no rows is NULL, which reads as empty."""
    values = argument[0].values
    return pa.nulls(0, argument.type.value_type) if values is None else values


def fields(argument: pa.ChunkedArray, *names: str) -> list[Array]:
    """These columns of an argument that is a list of structs of numbers."""
    structs = elements(argument)
    return [to_numpy(structs.field(name)) for name in names]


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


def answering(
    compute: Callable[..., pa.Array], default: type[Error] = DataError
) -> Callable[..., pa.Array]:
    """Makes a UDF of one row from a function that returns many, as `search.answer` reads.

    An error travels as a value, so that SQL can raise it without a Python traceback around it.
    One of DuckDB's own gets the class `default`.
    """

    def udf(*arguments: pa.ChunkedArray) -> pa.Array:
        try:
            with interrupts.as_keyboard():
                rows = compute(*arguments)
        except KeyboardInterrupt as interrupt:
            interrupts.raise_after_the_udf(interrupt)
            return _failed(INTERRUPTED)
        except (Error, duckdb.Error) as error:
            return _failed(for_sql(error, default))
        whole = to_lists(np.array([0, len(rows)]), rows)
        return to_structs(error=pa.nulls(1, pa.string()), rows=whole)

    return udf


def _failed(message: str) -> pa.Array:
    return to_structs(error=pa.array([message]), rows=pa.nulls(1))
