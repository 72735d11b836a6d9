"""Run a child process, and measure its wall time and peak memory."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parent.parent
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Child(NamedTuple):
    stdout: str
    wall_seconds: float
    peak_bytes: int


class ChildError(Exception):
    """The child gave no result."""


class ChildTimeoutError(ChildError):
    """The child ran out of time and was killed."""


def run_child(command: Sequence[object], timeout: float | None = None) -> Child:
    """Run `command` from the repository root; raise `ChildError` unless it succeeds in time."""
    # Linux starts a child's peak RSS at its parent's, so a bare interpreter stands in between.
    launched = subprocess.run(
        [sys.executable, "-I", "-S", __file__, json.dumps(timeout), *map(str, command)],
        cwd=REPOSITORY,
        capture_output=True,
        text=True,
        check=False,
    )
    if launched.returncode:
        raise ChildError(launched.stderr.strip().rpartition("\n")[2])
    measured = json.loads(launched.stdout)
    if measured is None:
        raise ChildTimeoutError(f"no result in {timeout:.1f} s")
    return Child(*measured)


def _launch(command: list[str], timeout: float | None) -> Child | None:
    start = time.perf_counter()
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, check=False)
    except subprocess.TimeoutExpired:
        return None
    wall_seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr.strip() or f"exit status {done.returncode}")
    peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * RSS_UNIT
    return Child(done.stdout, wall_seconds, peak_bytes)


if __name__ == "__main__":
    print(json.dumps(_launch(sys.argv[2:], json.loads(sys.argv[1]))))
