"""One miner's measured run, and how a Python child hands it back."""

import json
import sys
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.cases import Answer
from benchmarks.process import run_child


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    answer: Answer
    writing_seconds: float = 0.0  # Spent on a result file, outside `seconds`.

    @property
    def seconds_to_file(self) -> float:
        return self.seconds + self.writing_seconds


def run_worker(module: str, arguments: Sequence[object], timeout: float) -> Run:
    """Run a module of this package that ends by calling `hand_back`."""
    child = run_child([sys.executable, "-m", f"{__package__}.{module}", *arguments], timeout)
    # Only the last line is ours: some libraries print as they go.
    seconds, answer = json.loads(child.stdout.splitlines()[-1])
    return Run(seconds, child.peak_bytes, Answer(*answer))


def hand_back(seconds: float, answer: Answer) -> None:
    print(json.dumps([seconds, answer]))
