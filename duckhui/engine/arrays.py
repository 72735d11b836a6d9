"""The Arrow values of a UDF call, and its answer."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import duckdb
import numpy as np
import pyarrow as pa

from duckhui.errors import DataError, Error, for_sql
from duckhui.mining.arrow import lists_to_numpy, to_arrow, to_lists, to_numpy, to_structs
from duckhui.mining.helpers import Array
from duckhui.runtime import interrupts

__all__ = ["Array", "lists_to_numpy", "to_arrow", "to_lists", "to_numpy", "to_structs"]

Value = TypeVar("Value")
INTERRUPTED = "The search was interrupted."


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


def answering(
    compute: Callable[..., pa.Array], default: type[Error] = DataError
) -> Callable[..., pa.Array]:
    """Makes a UDF of one row from a function that returns many, as `search.answer` reads.

    An error travels as a value, so that SQL can raise it without a Python traceback around it.
    One of DuckDB's own gets the class `default`.
    """

    def udf(*arguments: pa.ChunkedArray) -> pa.Array:
        rows = _attempt(partial(compute, *arguments), default)
        if isinstance(rows, str):
            return to_structs(error=pa.array([rows]), rows=pa.nulls(1))
        whole = to_lists(np.array([0, len(rows)]), rows)
        return to_structs(error=pa.nulls(1, pa.string()), rows=whole)

    return udf


def consuming(consume: Callable[..., None], default: type[Error]) -> Callable[..., pa.Array]:
    """Makes a UDF that takes a vector at a time, and gives each row its error or NULL."""

    def udf(*arguments: pa.ChunkedArray) -> pa.Array:
        message, size = _attempt(partial(consume, *arguments), default), len(arguments[0])
        return pa.array([message] * size) if message else pa.nulls(size, pa.string())

    return udf


def _attempt(call: Callable[[], Value], default: type[Error]) -> Value | str:
    try:
        with interrupts.as_keyboard():
            return call()
    except KeyboardInterrupt as interrupt:
        interrupts.raise_after_the_udf(interrupt)
        return INTERRUPTED
    except (Error, duckdb.Error) as error:
        return for_sql(error, default)
