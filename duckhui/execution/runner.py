"""Who runs the tasks. Here that is threads, and in `cluster/` it is Dask's workers."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice
from math import isqrt
from typing import NamedTuple, TypeVar

from duckhui.execution.scratch import LocalScratch, Scratch, Selection
from duckhui.runtime.budget import Budget, lines_that_fit

Value = TypeVar("Value")
Task = Callable[[Budget], Value]  # It can be pickled, and running it twice changes nothing.

_SECONDS_BETWEEN_LOOKS = 0.05
_LONGEST_RANGE = 8_000_000  # lines. Beyond that, dropping pairs first repays its passes.
_HELD_IN_MEMORY = 16  # parts of memory_limit, of which the runs may take one
_MOST_HELD = 2**28  # bytes. Beyond that, the system's cache of files does as well.


class Runner(NamedTuple):
    executor: Executor
    width: int  # tasks at once
    searches: int  # of which so many may be searches, each with all the threads that its budget has
    capacity: int  # lines in a search that runs alone
    range_lines: int  # in one that runs beside others
    piece_lines: int  # in any other task
    scratch: Scratch
    budget: Budget  # the job's
    task_budget: Callable[[], Budget]

    def for_lines(self, lines: int) -> "Runner":
        """Small pieces are as fast and take less memory, but each bucket is a slice of every run."""
        return self._replace(piece_lines=min(self.piece_lines, max(100 * isqrt(lines), 1_000_000)))

    def run(self, stage: str, tasks: Iterable[Task[Value]], width: int = 0) -> Iterator[Value]:
        """The results as they come. A task is made only once there is room for it, so it can
        start from all that is known by then, such as a higher threshold."""
        waiting, width, done = iter(tasks), width or self.width, 0
        running: set[Future[Value]] = set()
        while True:
            for task in islice(waiting, width - len(running)):
                call = partial(_run, task, self.task_budget, self.budget.max_results)
                running.add(self.executor.submit(call))
            if not running:
                return
            ended, running = wait(running, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
            done += len(ended)
            while ended:
                yield ended.pop().result()
            self.budget.check()
            self.budget.say(f"{stage}, {done:,} tasks done")

    def over(
        self, stage: str, task: Callable[[Selection, Budget], Value], rows: Selection
    ) -> Iterator[Value]:
        """One pass over the rows, in shares."""
        return self.run(stage, (partial(task, share) for share in rows.shares(2 * self.width)))


def _run(task: Task[Value], task_budget: Callable[[], Budget], max_results: int) -> Value:
    budget = task_budget()
    budget.max_results = max_results
    return task(budget)


@contextmanager
def on_threads(budget: Budget, temp_directory: str) -> Iterator[Runner]:
    is_over, threads, capacity = threading.Event(), budget.threads, lines_that_fit(budget.memory)
    model = budget.for_part(threads)
    model.is_called_off = is_over.is_set
    # An empty temp_directory is how DuckDB's users say that they would rather not write.
    room = (
        min(budget.memory // _HELD_IN_MEMORY, _MOST_HELD) if temp_directory else budget.memory // 2
    )
    executor = ThreadPoolExecutor(threads, "duckhui")
    try:
        yield Runner(
            executor,
            threads,
            min(threads, 2),  # One loads its baskets while the other has the cores.
            capacity,
            min(capacity // min(threads, 2), _LONGEST_RANGE),
            max(capacity // threads, 1),
            LocalScratch(temp_directory, room),
            budget,
            partial(model.for_part, threads),
        )
    finally:
        is_over.set()
        executor.shutdown(wait=False, cancel_futures=True)
