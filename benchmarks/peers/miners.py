"""How each peer is run, and what its time covers."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import NamedTuple

from benchmarks.cases import fingerprint
from benchmarks.peers.run import Run, run_worker
from benchmarks.process import Child, ChildError, run_child


class Programs(NamedTuple):
    """Where the user keeps the peers that are not Python packages."""

    dphim: Path | None
    spmf: Path | None


class Peer(NamedTuple):
    name: str
    present: bool
    untimed_seconds: float  # Wall time to allow for work outside the time it reports.
    mine: Callable[[Path, int, float], Run]  # (SPMF file, threshold or k, wall timeout)


def dphim(programs: Programs, scheduler: str) -> Peer:
    """Its clock covers reading the file and mining into memory, but not writing the result."""

    def mine(source: Path, min_utility: int, timeout: float) -> Run:
        result = source.with_suffix(".out")
        command = [programs.dphim, "-a", "efim", "-s", scheduler, "-t", os.cpu_count()]
        command += ["-i", source, "-o", result, "-m", min_utility]
        run, wall_seconds = _run_program(command, result, timeout)
        return run._replace(writing_seconds=max(wall_seconds - idling - run.seconds, 0))

    writing = 1.5
    idling = 1.5 if scheduler == "local" else 0.0
    return Peer(f"DPHIM {scheduler}", programs.dphim is not None, writing + idling, mine)


def spmf(programs: Programs, algorithm: str) -> Peer:
    """Its clock covers input file to result file, but not starting the JVM."""

    def mine(source: Path, parameter: int, timeout: float) -> Run:
        result = source.with_suffix(".out")
        command = ["java", "-jar", programs.spmf, "run", algorithm, source, result, parameter]
        return _run_program(command, result, timeout)[0]

    present = programs.spmf is not None and which("java") is not None
    return Peer(f"SPMF {algorithm}", present, 0.5, mine)


def library(name: str) -> Peer:
    """See `library_worker` for what each library's time covers."""

    def mine(source: Path, min_utility: int, timeout: float) -> Run:
        return run_worker("library_worker", [name, source, min_utility], timeout)

    return Peer(name, find_spec(name) is not None, 1.5, mine)


def _run_program(command: Sequence[object], result: Path, timeout: float) -> tuple[Run, float]:
    """The run and its wall time. DPHIM reports and writes as SPMF does."""
    result.unlink(missing_ok=True)
    child = run_child(command, timeout)
    seconds = reported_seconds(child)
    return Run(seconds, child.peak_bytes, fingerprint(_read_itemsets(result))), child.wall_seconds


def reported_seconds(child: Child) -> float:
    reported = re.search(r"Total time\D*(\d+) ms", child.stdout)
    if reported is None:  # SPMF exits with 0 after an error.
        raise ChildError(f"reported no time: {' '.join(child.stdout.split())[:200]}")
    return int(reported[1]) / 1000


def _read_itemsets(result: Path) -> Iterator[tuple[int, int]]:
    with result.open() as lines:
        for line in lines:
            items, _, utility = line.partition("#UTIL:")
            yield int(utility), len(items.split())
