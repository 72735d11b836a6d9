"""Carrying Ctrl-C to searches, which DuckDB may run on any of its threads.

The program's SIGINT handler is wrapped only while a job runs, since `asyncio.run` and others look
at it. Only the main thread may change a handler, and it may be inside DuckDB. There it still runs
signal handlers, so another thread reaches it through a signal that programs do not use.
"""

import _thread
import contextlib
import inspect
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType

_WAKE = getattr(signal, "SIGURG", signal.SIGABRT)  # Windows has few to choose from.

_count = 0
_stoppers: list[Callable[[], object]] = []  # one for each running job
_job = threading.local()
_python_calls = 0  # in progress on the main thread


class _Relay:
    """Counts each Ctrl-C that the program's own handler turns into an exception."""

    def __init__(self, handler: Callable[[int, FrameType | None], object]) -> None:
        self.handler = handler

    def __call__(self, number: int, frame: FrameType | None) -> None:
        global _count
        try:
            self.handler(number, frame)
        except BaseException:
            _count += 1
            for stop in list(_stoppers):
                stop()
            raise


def _is_main() -> bool:
    return threading.current_thread() is threading.main_thread()


def _update_handler(*_: object) -> None:
    handler = signal.getsignal(signal.SIGINT)
    if isinstance(handler, _Relay):
        if not _stoppers:
            signal.signal(signal.SIGINT, handler.handler)
    elif _stoppers and callable(handler):
        signal.signal(signal.SIGINT, _Relay(handler))


def _ask_for_update() -> None:
    if _is_main():
        _update_handler()
    elif signal.getsignal(_WAKE) is _update_handler:
        _thread.interrupt_main(_WAKE)


def listen() -> None:
    """Call this before a query runs, on the thread that runs it."""
    if _is_main() and signal.getsignal(_WAKE) == signal.SIG_DFL:
        signal.signal(_WAKE, _update_handler)


def also_on(number: int) -> None:
    """For a program that is ours: this signal does what Ctrl-C does."""
    if _is_main():
        signal.signal(number, _Relay(signal.default_int_handler))


def count() -> int:
    return _count


def count_before_job() -> int:
    """What `count` was when this thread's job began, which may since have imported and compiled."""
    before = getattr(_job, "count_before", None)
    return _count if before is None else before


@contextlib.contextmanager
def calling(stop: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Count each Ctrl-C inside this block, and call `stop` on it."""
    outer = getattr(_job, "count_before", None)
    _job.count_before = count_before_job()
    try:
        with on_interrupt(stop):
            yield
    finally:
        _job.count_before = outer


@contextlib.contextmanager
def on_interrupt(stop: Callable[[], object]) -> Iterator[None]:
    """As `calling`, for a block that another thread may leave."""
    _stoppers.append(stop)
    try:
        _ask_for_update()
        yield
    finally:
        _stoppers.remove(stop)
        _ask_for_update()


@contextlib.contextmanager
def as_keyboard() -> Iterator[None]:
    """After a Ctrl-C, raise KeyboardInterrupt in place of whatever DuckDB has made of it."""
    before = _count
    try:
        with calling():
            yield
    except Exception:
        if _count == before:
            raise
        raise KeyboardInterrupt from None


@contextlib.contextmanager
def python_call() -> Iterator[None]:
    """As `as_keyboard`, for a whole call from Python."""
    global _python_calls
    listen()
    _python_calls += _is_main()
    try:
        with as_keyboard():
            yield
    finally:
        _python_calls -= _is_main()


def raise_after_the_udf(interrupt: BaseException) -> None:
    """DuckDB wraps a UDF's exception in an error of its own, which a retry loop would swallow.

    So when that error reaches the program's frame, a trace function raises this one in its place.
    """
    caller = inspect.currentframe()
    while caller and str(caller.f_globals.get("__name__")).startswith("duckhui."):
        caller = caller.f_back
    if _python_calls or not _is_main() or caller is None:
        return

    def replace(*_: object) -> None:
        raise interrupt.with_traceback(None)  # Python then switches tracing off again.

    caller.f_trace = replace
    sys.settrace(sys.gettrace() or (lambda *_: None))
