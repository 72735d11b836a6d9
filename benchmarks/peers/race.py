"""Find the fastest peer on one input without waiting for the slow ones."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.cases import Answer
from benchmarks.peers.miners import Peer
from benchmarks.peers.run import Run
from benchmarks.process import ChildError, ChildTimeoutError

TIMEOUT_SECONDS = 30.0
TIMED_OUT = f"over {TIMEOUT_SECONDS:.0f} s"
CLEARLY_SLOWER = 1.5  # Times the best so far: well beyond the noise between runs.
MAX_RUNS = 5
REPEAT_SECONDS = 2.5  # A peer is run again only while it has used less wall time than this.


@dataclass
class Race:
    """By peer name: the best run of those that finished, and why the others did not."""

    runs: dict[str, Run] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def winner(self) -> str | None:
        return min(self.runs, key=lambda name: self.runs[name].seconds, default=None)

    @property
    def first_to_file(self) -> str:
        return min(self.runs, key=lambda name: self.runs[name].seconds_to_file)

    @property
    def timed_out(self) -> str | None:
        """The peer that ran out of time, if none finished."""
        names = (name for name, reason in self.missing.items() if reason == TIMED_OUT)
        return None if self.runs else next(names, None)

    @property
    def cutoff_seconds(self) -> float:
        if self.winner is None:
            return TIMEOUT_SECONDS
        return CLEARLY_SLOWER * self.runs[self.first_to_file].seconds_to_file

    @contextmanager
    def recording_failure(self, peer: Peer) -> Iterator[None]:
        try:
            yield
        except ChildTimeoutError:
            self.missing[peer.name] = "slower" if self.runs else TIMED_OUT
        except ChildError as error:
            self.missing[peer.name] = f"failed ({error})"


def race(peers: Sequence[Peer], source: Path, parameter: int) -> Race:
    """Run the peers one after another. It ends soonest if the fastest comes first."""
    result = Race()
    for peer in peers:
        if not peer.present:
            result.missing[peer.name] = "absent"
            continue
        with result.recording_failure(peer):
            result.runs[peer.name] = _best_run(peer, source, parameter, result.cutoff_seconds)
    return result


def race_windows(peers: Sequence[Peer], windows: Sequence[Path], min_utility: int) -> Race:
    """Race on the middle window, then run the winner once on every window and add up."""
    trial = race(peers, windows[len(windows) // 2], min_utility)
    result = Race(missing=trial.missing)
    for peer in peers:
        if peer.name == trial.winner:
            with result.recording_failure(peer):
                runs = [peer.mine(window, min_utility, TIMEOUT_SECONDS) for window in windows]
                result.runs[peer.name] = _add_up(runs)
        elif peer.name in trial.runs:
            result.missing[peer.name] = "slower"
    return result


def _add_up(runs: Sequence[Run]) -> Run:
    seconds, peaks, answers, writing = zip(*runs, strict=True)
    return Run(
        sum(seconds), max(peaks), Answer(*map(sum, zip(*answers, strict=True))), sum(writing)
    )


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
