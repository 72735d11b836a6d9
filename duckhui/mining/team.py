"""Threads that share jobs, where a running job may hand a part of itself to an idle thread."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from duckhui.watch import Watch

Job = Callable[[], object]


class Team:
    def __init__(self, threads: int, watch: Watch) -> None:
        self._threads, self._watch = threads, watch
        self._jobs: deque[Job] = deque()
        self._lock = threading.Lock()
        self._working = 0
        self._done = threading.Event()
        self._called_off = False
        self._failures: list[BaseException] = []

    @property
    def has_idle_thread(self) -> bool:
        return self._working < self._threads

    def run(self, jobs: Iterable[Job]) -> None:
        """Return when these jobs and all that they add are done, or raise the first failure."""
        self._done.clear()
        self.add(*jobs)
        try:
            while self._working and not self._done.wait(0.05):
                self._watch.check()
                self._watch.report()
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

    def add(self, *jobs: Job) -> None:
        with self._lock:
            self._jobs.extend(jobs)
            for _ in range(min(len(jobs), self._threads - self._working)):
                self._working += 1
                threading.Thread(target=self._work, name="duckhui").start()

    def check(self) -> None:
        """For long jobs to call often: it raises once the work is called off."""
        if self._called_off:
            raise _CalledOffError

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


def together(watch: Watch, *jobs: Callable[[], Any]) -> list[Any]:
    """The results of jobs that run side by side."""
    results: list[Any] = [None] * len(jobs)

    def run(index: int) -> None:
        results[index] = jobs[index]()

    Team(watch.threads, watch).run(partial(run, index) for index in range(len(jobs)))
    return results


class _CalledOffError(Exception):
    pass
