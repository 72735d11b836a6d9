"""Threads that share jobs, where a running job may hand a part of itself to an idle thread."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from duckhui.runtime.budget import Budget, CalledOffError

Job = Callable[[], object]

_SECONDS_BETWEEN_LOOKS = 0.05


class WorkerPool:
    def __init__(self, budget: Budget) -> None:
        self._threads, self._budget = budget.threads, budget
        self._caller, self._report_at = threading.get_ident(), 0.0
        self._jobs: deque[Job] = deque()
        self._lock = threading.Lock()
        self._working = 0
        self._done = threading.Event()
        self._called_off = False
        self._failures: list[BaseException] = []

    @property
    def has_idle_thread(self) -> bool:
        return self._working < self._threads

    def run(self, jobs: Iterable[Job], *, caller_works: bool = True) -> None:
        """Return when these jobs and all that they add are done, or raise the first failure.

        Waking a thread costs more than a small job, so the caller takes jobs too. One that only
        watches can answer Ctrl-C while a long kernel is still running.
        """
        self._done.clear()
        self._jobs.extend(self._budget.over(jobs))
        caller_works = caller_works or not self._jobs
        self._working = int(caller_works)
        try:
            self._hire(len(self._jobs) - caller_works)
            if caller_works:
                self._work()
            while not self._done.wait(_SECONDS_BETWEEN_LOOKS):
                self.check()
        except BaseException as failure:
            self._fail(failure)
        if self._failures:
            # Popped, because a failure that is kept would keep the search's memory alive too.
            raise self._failures.pop()

    def _fail(self, failure: BaseException) -> None:
        with self._lock:
            if not self._called_off:
                self._called_off = True
                self._failures.append(failure)
            self._jobs.clear()

    def add(self, job: Job) -> None:
        self._jobs.append(job)
        self._hire(1)

    def _hire(self, wanted: int) -> None:
        with self._lock:
            for _ in range(min(wanted, self._threads - self._working)):
                self._working += 1
                threading.Thread(target=self._work, name="duckhui").start()

    def check(self) -> None:
        """For long jobs to call often: it raises once the work must stop."""
        if self._called_off:
            raise CalledOffError
        self._budget.check()
        if threading.get_ident() == self._caller and time.monotonic() > self._report_at:
            self._report_at = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            self._budget.report()

    def _work(self) -> None:
        while job := self._next_job():
            try:
                job()
            except BaseException as failure:
                self._fail(failure)

    def _next_job(self) -> Job | None:
        with self._lock:
            if self._jobs and not self._called_off:
                return self._jobs.popleft()
            if self._working == 1:
                self._done.set()
            self._working -= 1
            return None


def together(budget: Budget, *jobs: Callable[[], Any]) -> list[Any]:
    """The results of jobs that run side by side."""
    results: list[Any] = [None] * len(jobs)

    def run(index: int) -> None:
        results[index] = jobs[index]()

    WorkerPool(budget).run(partial(run, index) for index in range(len(jobs)))
    return results
