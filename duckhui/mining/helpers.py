"""Functions that kernels call. They are plain Python too, and importing them imports no Numba."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

MIXER = np.uint64(0x9E3779B97F4A7C15)

_waiting: list[Callable[..., Any]] = []
_register: Callable[[Callable[..., Any]], object] = _waiting.append


def helper(function: Function) -> Function:
    """Mark a function that is compiled into the body of each kernel that calls it."""
    _register(function)
    return function


def register_with(register: Callable[[Callable[..., Any]], object]) -> None:
    """`jit.py` calls this once, for the helpers so far and those to come."""
    global _register
    _register = register
    for function in _waiting:
        register(function)


def record(**fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


@helper
def unsigned(index: Any) -> int:
    """For a hot loop's index. Numba tests a signed one for being negative at each use."""
    return np.uint32(index)  # type: ignore[return-value]


@helper
def signed(value: Any) -> int:
    """Numba turns an unsigned value that meets a signed one into a float."""
    return np.int64(value)  # type: ignore[return-value]


@helper
def scatter(key: Any, bits: int) -> int:
    """A key's slot in a hash table of 2 ** bits."""
    mixed = np.uint64(key) * MIXER
    return unsigned((mixed ^ mixed >> np.uint64(32)) * MIXER >> np.uint64(64 - bits))
