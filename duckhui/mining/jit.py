"""How kernels are compiled and cached."""

import contextlib
import hashlib
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import caching, cgutils, codegen, compiler, config, event
from numba.extending import intrinsic, register_jitable

from duckhui.mining import helpers
from duckhui.mining.helpers import Array, Function
from duckhui.runtime import progress

# Kernels never allocate, so they need no reference counts, which would cost more than a small
# node of the search does. Python allocates every array and passes it in.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_rewrites": True,
}


def _sources_digest() -> str:
    package = Path(__file__).parent.parent
    paths = sorted(
        path for own in ("mining", "execution") for path in (package / own).rglob("*.py")
    )
    sources = b"".join(path.read_bytes() for path in paths)
    return hashlib.sha256(sources + repr(vars(config)["BOUNDSCHECK"]).encode()).hexdigest()[:12]


_DIGEST = _sources_digest()


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own cache fails the call when a file cannot be read or written."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with contextlib.suppress(OSError):
                self.flush()  # An empty index lets the code compiled now be saved.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            # The index is written first, and may now name a file that holds other code.
            with contextlib.suppress(OSError):
                Path(self._cache_file._index_path).unlink()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code between processes."""
    # Numba names its cache file after the function and notices edits to that function's file
    # only. The digest makes an edit to any helper start a new cache.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(no_cfunc_wrapper=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile in each process.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Numba optimises each helper with all that it calls, and makes machine code that never runs.

    Leaving both to the kernel saves a third of the first query's wait.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        super().__init__(typing, target, _HelperLibrary(target.codegen(), "helper"), *others)


helpers.register_with(
    register_jitable(
        forceinline=True, no_cfunc_wrapper=True, pipeline_class=_HelperCompiler, **_OPTIONS
    )
)


def frozen(values: Array) -> Array:
    """A read-only view. Arrow's arrays are read-only, and Numba compiles once for each kind."""
    view: Array = values.view()
    view.flags.writeable = False
    return view


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. The index may be out of bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, numba.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, soon, as data
        type_ = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        function = cgutils.get_or_insert_function(builder.module, type_, "llvm.prefetch.p0")
        builder.call(function, [address, *flags])
        return context.get_dummy_value()

    return numba.void(array, index), emit


@intrinsic  # type: ignore[untyped-decorator]
def count_ones(_: Any, word: Any) -> Any:
    """The number of bits that are set in 64."""
    return numba.int64(word), lambda context, builder, signature, words: builder.ctpop(words[0])


class _CompileNotice(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, event: Any) -> None:
        if not self.announced and event.data["dispatcher"].__module__.startswith("duckhui."):
            self.announced = True
            progress.announce("compiling for this machine; later runs start at once")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
