"""The limits that a running job must keep, and its progress."""

import contextlib
import copy
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self, TypeVar

from duckhui.errors import LimitError
from duckhui.runtime import interrupts
from duckhui.runtime.progress import StatusLine, announce

Value = TypeVar("Value")

DEFAULT_MAX_RESULTS = 10_000_000
NARROW_IT = "narrow the search with top_k, max_length, min_support or kind := 'closed'"

MOST_CANDIDATES = 5_000_000
TOO_MANY_CANDIDATES = (
    "There are too many candidates to count at this threshold: use algorithm := 'coui', "
    "which needs none."
)

_QUIET_SECONDS = 2
_PATIENT_SECONDS = 10
_BYTES_PER_RESULT_ITEM = 24  # spelled out, copied into DuckDB and decoded there
_MOST_IN_ARROW = 2**31 - 1  # elements of one list
# Of memory_limit. A search takes about 75 outside DuckDB's books, while DuckDB may fill its whole
# limit, which is 80% of the machine's memory by default.
BYTES_PER_LINE = 320


def lines_that_fit(memory: int) -> int:
    """In one search."""
    return min(memory // BYTES_PER_LINE, _MOST_IN_ARROW)


def too_many_results(max_results: int) -> str:
    return f"The result has more than {max_results:,} rows: {NARROW_IT}, or raise max_results."


def timed_out(timeout: float, advice: str = "") -> str:
    why = f", as {advice}" if advice else ": ask for less"
    return f"The search ran past its timeout of {timeout:g} s{why}, or raise timeout."


class CalledOffError(Exception):
    """Ends a part of a job that has failed in another part. Nobody sees it."""


@dataclass
class Budget:
    threads: int = 1
    max_results: int = DEFAULT_MAX_RESULTS
    memory: int = 2**62  # bytes
    timeout: float | None = None
    started: float = field(default_factory=time.time)

    portion: float = 1.0  # of the whole job, that the current search is
    explain: Callable[[], str] | None = None  # what makes that search hard, and what would help
    is_called_off: Callable[[], bool] | None = None  # for a task, whose job may fail elsewhere

    def __post_init__(self) -> None:
        self._interrupts = interrupts.count_before_job()
        self._line = StatusLine()
        self._done = 0.0
        self._found = 0
        self._has_advised = False
        self._is_part = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._line.clear()

    def for_part(self, threads: int) -> Self:
        """For searches that serve this job. It stops them, and reports and counts rows itself."""
        part = copy.copy(self)
        part.threads, part.max_results, part._is_part = threads, DEFAULT_MAX_RESULTS, True
        return part

    def check(self) -> None:
        """Raise if the job must stop."""
        if interrupts.count() != self._interrupts:
            raise KeyboardInterrupt
        if self.is_called_off and self.is_called_off():
            raise CalledOffError
        if self.timeout is not None and time.time() - self.started > self.timeout:
            raise LimitError(timed_out(self.timeout, self.explain() if self.explain else ""))

    def over(self, values: Iterable[Value]) -> Iterator[Value]:
        """For a loop in Python over all groups or windows."""
        for number, value in enumerate(values):
            if number % 256 == 0:
                self.check()
            yield value

    def check_results(self, rows: float, items: int, provisional: bool = False) -> None:
        """Raise if a result is too large. Provisional rows may yet be sifted out."""
        self._found = max(self._found, int(rows))
        allowed = max(self.max_results, DEFAULT_MAX_RESULTS) if provisional else self.max_results
        if rows > allowed:
            raise LimitError(too_many_results(self.max_results))
        if items > min(self.memory // _BYTES_PER_RESULT_ITEM, _MOST_IN_ARROW):
            raise LimitError(
                f"The result passes what memory_limit can hold, at {int(rows):,} rows and before "
                f"max_results: {NARROW_IT}."
            )

    @contextlib.contextmanager
    def provisionally(self) -> Iterator[None]:
        """The rows found inside this block may yet be sifted out."""
        asked = self.max_results
        self.max_results = max(asked, DEFAULT_MAX_RESULTS)
        try:
            yield
        finally:
            self.max_results = asked

    @contextlib.contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """The work inside this block is that much of the current search."""
        whole, self.portion = self.portion, self.portion * fraction
        try:
            yield
        finally:
            self.portion = whole

    def advance(self, fraction: float) -> None:
        self._done += fraction * self.portion

    def report(self) -> None:
        if self._is_part:
            return
        if self.explain and not self._has_advised and time.time() - self.started > _PATIENT_SECONDS:
            self._has_advised = True
            self._line.clear()
            announce(f"this is slow, as {self.explain()}")  # It is too long for the status line.
        if self._done > 0 or self.explain:
            self.say(f"{min(self._done, 0.99):.0%} searched, {self._found:,} itemsets")

    def say(self, status: str) -> None:
        seconds = time.time() - self.started
        if seconds > _QUIET_SECONDS:
            self._line.show(f"duckhui: {status}, {seconds:.0f} s")
