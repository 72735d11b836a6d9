"""Where tasks leave rows for later tasks: as *runs*, each sorted by its column `key`.

A reader takes one range of keys from every run. That is the whole shuffle.
"""

import contextlib
import mmap
import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import IO, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from duckhui.errors import LimitError
from duckhui.mining.arrow import to_numpy
from duckhui.mining.helpers import Array

Run = Callable[[], pa.RecordBatch]  # It maps its rows, and reads none.


class Area(Protocol):
    def put(self, rows: pa.RecordBatch) -> Run: ...


class Scratch(Protocol):
    def area(self) -> contextlib.AbstractContextManager[Area]:
        """All that is put there goes when the block ends."""


class Selection(NamedTuple):
    """The rows of the keys [first, stop)."""

    runs: Sequence[Run]
    first: int
    stop: int

    def slices(self) -> Iterator[pa.RecordBatch]:
        for run in self.runs:
            rows = run()
            keys = to_numpy(rows.column("key"))
            # In the keys' own type, or NumPy would convert them all.
            edges = np.minimum([self.first, self.stop], np.iinfo(keys.dtype).max).astype(keys.dtype)
            first, stop = np.searchsorted(keys, edges).tolist()
            own = rows.slice(first, stop - first)
            if 4 * len(own) > len(rows):
                yield own
            elif len(own):  # A reader holds hundreds, and each map would keep far more in memory.
                columns = [pa.concat_arrays([column]) for column in own.columns]
                yield pa.RecordBatch.from_arrays(columns, schema=own.schema)

    def shares(self, count: int) -> list["Selection"]:
        count = max(min(count, len(self.runs)), 1)
        return [self._replace(runs=self.runs[share::count]) for share in range(count)]


def narrowed(values: Array) -> Array:
    """In the smallest signed type that holds them. Past the system's cache, bytes are what cost."""
    extreme = min(int(values.min(initial=0)), -1 - int(values.max(initial=0)))
    return values.astype(np.min_scalar_type(extreme), copy=False)


def write_rows(rows: pa.RecordBatch, file: IO[bytes]) -> None:
    with pa.ipc.new_stream(file, rows.schema) as writer:
        writer.write_batch(rows)
    file.flush()


@contextlib.contextmanager
def disk_errors(cure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LimitError(
            f"Cannot spill to disk ({error.strerror or error}): free some space, or {cure}."
        ) from None


class LocalScratch:
    """Memory up to `room` bytes, and beyond that files without a name, which even a kill removes."""

    def __init__(self, temp_directory: str, room: int) -> None:
        self.temp_directory, self.room = temp_directory, room

    @contextlib.contextmanager
    def area(self) -> Iterator[Area]:
        area = _LocalArea(self)
        try:
            yield area
        finally:
            area.close()


class _LocalArea:
    def __init__(self, scratch: LocalScratch) -> None:
        self._scratch, self._lock = scratch, threading.RLock()  # Ctrl-C may close it in a write.
        self._held: list[pa.RecordBatch] = []
        self._file: IO[bytes] | None = None
        self._is_closed = False

    def put(self, rows: pa.RecordBatch) -> Run:
        with self._lock, disk_errors("set temp_directory, or raise memory_limit"):
            if self._is_closed:
                raise KeyboardInterrupt
            if rows.nbytes <= self._scratch.room:
                self._scratch.room -= rows.nbytes
                self._held.append(rows)
                return partial(self._held.__getitem__, len(self._held) - 1)
            file = self._file = self._file or self._new_file()
            end = file.seek(0, os.SEEK_END)
            offset = file.seek(end + -end % mmap.ALLOCATIONGRANULARITY)
            write_rows(rows, file)
            return partial(_mapped, file, offset, file.tell() - offset)

    def _new_file(self) -> IO[bytes]:
        # Or beside DuckDB's own spill folder, which it creates and removes as it likes.
        own = self._scratch.temp_directory
        folders = (own, os.path.dirname(own) or ".")
        return tempfile.TemporaryFile(dir=next((f for f in folders if os.access(f, os.W_OK)), None))

    def close(self) -> None:
        with self._lock, contextlib.suppress(OSError):  # A full disk fails the last flush too.
            self._is_closed = True
            self._scratch.room += sum(rows.nbytes for rows in self._held)
            self._held.clear()
            pa.default_memory_pool().release_unused()
            if self._file:
                self._file.close()


def _mapped(file: IO[bytes], offset: int, size: int) -> pa.RecordBatch:
    view = mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ, offset=offset)
    return pa.ipc.open_stream(pa.py_buffer(view)).read_next_batch()
