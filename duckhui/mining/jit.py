"""How kernels are compiled and cached."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numpy.typing import NDArray

from duckhui import progress

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels never allocate, so they need no reference counts, which would cost more than a small
# node of the search does. Python allocates every array and passes it in.
_OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy"}


def _sources_digest() -> str:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(sources + repr(vars(config)["BOUNDSCHECK"]).encode()).hexdigest()[:12]


_DIGEST = _sources_digest()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code between processes."""
    # Numba names its cache file after the function and notices edits to that function's file
    # only. The digest makes an edit to any helper start a new cache.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile in each process.
        compiled.enable_caching()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, into the body of its caller."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options, **_OPTIONS)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, event: Any) -> None:
        if not self.announced and event.data["dispatcher"].__module__.startswith(__package__):
            self.announced = True
            progress.announce("compiling for this machine; later runs start at once")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
