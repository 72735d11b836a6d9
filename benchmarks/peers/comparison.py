"""duckhui's run on one case beside the peers', and whether the answers hold."""

from dataclasses import dataclass, field

from benchmarks.cases import Answer, Case, agrees
from benchmarks.peers.race import Race
from benchmarks.peers.run import Run, run_worker
from benchmarks.process import ChildError

TIMEOUT_SECONDS = 300.0  # for duckhui's six runs, of which the first may compile


@dataclass
class Comparison:
    case: Case
    peers: Race
    duckhui: Run | None = None
    given_threshold: Run | None = None  # Top-k only: duckhui when told the k-th best utility.
    key_types: dict[str, float] = field(default_factory=dict)  # See `key_types.py`.
    problems: list[str] = field(default_factory=list)

    @property
    def fastest_peer(self) -> Run | None:
        return self.peers.runs[self.peers.winner] if self.peers.winner else None


def compare(case: Case, peers: Race) -> Comparison:
    """Run duckhui and check every answer. Where none is known, the peers must match duckhui's."""
    comparison = Comparison(case, peers)
    comparison.duckhui = _run_duckhui(comparison, case.query)
    expected = case.expected
    if expected.utility_sum is None and comparison.duckhui:
        found = comparison.duckhui.answer
        expected = Answer(expected.itemsets or found.itemsets, found.utility_sum, None)
    for name, run in {"duckhui": comparison.duckhui, **peers.runs}.items():
        if run and not agrees(run.answer, expected):
            comparison.problems.append(f"{name} found {run.answer}, not {expected}")
    return comparison


def add_given_threshold(comparison: Comparison) -> None:
    """Time the search that top-k would be if it knew its final threshold from the start."""
    if comparison.duckhui is None:
        return
    case = comparison.case
    given = case._replace(arguments=f"min_utility := {_smallest_utility(case)}")
    run = comparison.given_threshold = _run_duckhui(comparison, given.query)
    # Ties at the threshold can add rows, but none may be lost.
    if run and (run.answer.itemsets or 0) < int(case.options["top_k"]):
        comparison.problems.append(f"duckhui found only {run.answer} with {given.arguments}")


def _smallest_utility(case: Case) -> int:
    import duckhui  # Late, so that the peers can be timed where it is not installed.

    with duckhui.connect() as con:
        return int(con.execute(f"SELECT min(utility) {case.query}").fetchall()[0][0])


def _run_duckhui(comparison: Comparison, query: str) -> Run | None:
    try:
        return run_worker("duckhui_worker", [query], TIMEOUT_SECONDS)
    except ChildError as error:
        comparison.problems.append(f"duckhui failed ({error})")
        return None
