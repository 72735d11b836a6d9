"""Find the fastest peer on one input without waiting for the slow ones."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.peers.miners import Peer
from benchmarks.peers.run import Run
from benchmarks.process import ChildError, ChildTimeoutError

TIMEOUT_SECONDS = 300.0
CLEARLY_SLOWER = 1.5  # Times the best so far: well beyond the noise between runs.
MAX_RUNS = 5
REPEAT_SECONDS = 4.0  # A peer is run again only while it has used less wall time than this.


@dataclass
class Race:
    """By peer name: the best run of those that finished, and why the others did not."""

    runs: dict[str, Run] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def winner(self) -> str | None:
        return min(self.runs, key=lambda name: self.runs[name].seconds, default=None)

    @property
    def cutoff_seconds(self) -> float:
        if self.winner is None:
            return TIMEOUT_SECONDS
        return CLEARLY_SLOWER * self.runs[self.winner].seconds


def race(peers: Sequence[Peer], source: Path, parameter: int) -> Race:
    """Run the peers one after another. It ends soonest if the fastest comes first."""
    result = Race()
    for peer in peers:
        if not peer.present:
            result.missing[peer.name] = "absent"
            continue
        try:
            result.runs[peer.name] = _best_run(peer, source, parameter, result.cutoff_seconds)
        except ChildTimeoutError:
            result.missing[peer.name] = "slower" if result.runs else "timed out"
        except ChildError as error:
            result.missing[peer.name] = f"failed ({error})"
    return result


def _best_run(peer: Peer, source: Path, parameter: int, cutoff_seconds: float) -> Run:
    timeout = cutoff_seconds + peer.untimed_seconds
    deadline = time.perf_counter() + REPEAT_SECONDS
    best = peer.mine(source, parameter, timeout)
    for _ in range(MAX_RUNS - 1):
        if best.seconds > cutoff_seconds or time.perf_counter() > deadline:
            break
        with suppress(ChildTimeoutError):
            best = min(best, peer.mine(source, parameter, timeout), key=lambda run: run.seconds)
    return best
