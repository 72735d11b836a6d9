"""duckhui's run on one case beside the peers', and whether the answers hold."""

from dataclasses import dataclass, field

from benchmarks.cases import Case, agrees
from benchmarks.peers.race import TIMEOUT_SECONDS, Race
from benchmarks.peers.run import Run, run_worker
from benchmarks.process import ChildError


@dataclass
class Comparison:
    case: Case
    peers: Race
    duckhui: Run | None = None
    problems: list[str] = field(default_factory=list)

    @property
    def fastest_peer(self) -> Run | None:
        return self.peers.runs[self.peers.winner] if self.peers.winner else None


def compare(case: Case, peers: Race) -> Comparison:
    """Run duckhui and check every answer. Those that match the known one match each other."""
    comparison = Comparison(case, peers)
    comparison.duckhui = run_duckhui(case, comparison.problems)
    for name, run in {"duckhui": comparison.duckhui, **peers.runs}.items():
        if run and not agrees(run.answer, case.expected):
            comparison.problems.append(f"{name} found {run.answer}, not {case.expected}")
    return comparison


def run_duckhui(case: Case, problems: list[str]) -> Run | None:
    try:
        return run_worker("duckhui_worker", [case.query], TIMEOUT_SECONDS)
    except ChildError as error:
        problems.append(f"duckhui failed ({error})")
        return None
