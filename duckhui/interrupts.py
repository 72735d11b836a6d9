"""Carrying Ctrl-C to searches, which DuckDB may run on any of its threads."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_count = 0
_stoppers: set[Callable[[], object]] = set()


class _Relay:
    """Counts each Ctrl-C that the program's own handler turns into an exception."""

    def __init__(self, handler: Callable[[int, FrameType | None], object]) -> None:
        self._handler = handler

    def __call__(self, number: int, frame: FrameType | None) -> None:
        global _count
        try:
            self._handler(number, frame)
        except BaseException:
            _count += 1
            for stop in list(_stoppers):
                stop()
            raise


def listen() -> None:
    """Call this before each query: notebooks reset the handler for every cell."""
    if threading.current_thread() is threading.main_thread():
        handler = signal.getsignal(signal.SIGINT)
        if callable(handler) and not isinstance(handler, _Relay):
            signal.signal(signal.SIGINT, _Relay(handler))


def count() -> int:
    return _count


@contextlib.contextmanager
def calling(stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` on a Ctrl-C inside this block."""
    _stoppers.add(stop)
    try:
        yield
    finally:
        _stoppers.discard(stop)
