"""The suites: which cases each takes, and which peers it runs on them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.cases import Answer, Case, data_folder, load_cases, load_hard_cases
from benchmarks.peers.comparison import Comparison, add_given_threshold, compare
from benchmarks.peers.export import count_items, export_whole, export_windows
from benchmarks.peers.key_types import time_key_types
from benchmarks.peers.miners import Peer, Programs, dphim, library, spmf
from benchmarks.peers.race import race, race_windows

LARGE_CATALOGUE = 10_000
TOP_K = "top_k := 1000"


class Suite(NamedTuple):
    cases: Callable[[], list[Case]]
    run: Callable[[Case, Programs, Path], Comparison]  # The path is a folder for its files.


def known(takes: Callable[[Case], bool]) -> Callable[[], list[Case]]:
    return lambda: list(filter(takes, load_cases()))


def is_threshold(case: Case) -> bool:
    # These peers are only right when no utility is negative.
    return set(case.options) == {"min_utility"} and not case.name.endswith("_negative")


def run_threshold(case: Case, programs: Programs, folder: Path) -> Comparison:
    comparison = _race_to_threshold(case, programs, folder)
    comparison.key_types, problems = time_key_types(case, folder)
    comparison.problems += problems
    return comparison


def _race_to_threshold(case: Case, programs: Programs, folder: Path) -> Comparison:
    source = export_whole(case, folder)
    return compare(case, race(_threshold_peers(case, programs), source, _min_utility(case)))


def roll_ups() -> list[Case]:
    """journey by department, from a file of such lines and through the join that makes them."""
    lines, products = (
        Case(
            data_folder() / "bench" / f"{name}.parquet",
            "hui_mine",
            "min_utility := 4000000",
            Answer(None, None, None),
        )
        for name in ("journey", "journey_products")
    )
    source = (
        f"(SELECT basket, department AS item, utility FROM {lines.relation} "
        f"JOIN {products.relation} USING (item) WHERE department IS NOT NULL)"
    )
    return [lines._replace(source=source, detail=detail) for detail in ("file", "join")]


def run_roll_up(case: Case, programs: Programs, folder: Path) -> Comparison:
    """Either way, the peer's input is joined and summed beforehand."""
    if case.detail == "file":
        case = case.written_to(folder / case.file.name)
    return _race_to_threshold(case, programs, folder)


def top_k_cases() -> list[Case]:
    """One for each data set of the threshold suite, with its answer if that is known."""
    cases = load_cases() + load_hard_cases()
    answers = {case.name: case.expected for case in cases if case.arguments == TOP_K}
    return [
        case._replace(arguments=TOP_K, expected=answers.get(case.name, Answer(1000, None, None)))
        for case in known(is_threshold)()
    ]


def run_top_k(case: Case, programs: Programs, folder: Path) -> Comparison:
    peers = race([spmf(programs, "THUI")], export_whole(case, folder), int(case.options["top_k"]))
    comparison = compare(case, peers)
    add_given_threshold(comparison)
    return comparison


def is_closed(case: Case) -> bool:
    return case.options.get("kind") == "'closed'"


def run_closed(case: Case, programs: Programs, folder: Path) -> Comparison:
    source = export_whole(case, folder)
    return compare(case, race([spmf(programs, "EFIM-Closed")], source, _min_utility(case)))


def is_windows(case: Case) -> bool:
    return case.function == "hui_windows"


def run_windows(case: Case, programs: Programs, folder: Path) -> Comparison:
    peers, windows = _threshold_peers(case, programs), export_windows(case, folder)
    return compare(case, race_windows(peers, windows, _min_utility(case)))


def _threshold_peers(case: Case, programs: Programs) -> list[Peer]:
    """Likely winners first. EFIM, which DPHIM also runs, slows down as the catalogue grows."""
    efim = [dphim(programs, "sp"), dphim(programs, "local"), spmf(programs, "EFIM")]
    others = [spmf(programs, "D2HUP")]
    compiled = others + efim if count_items(case) > LARGE_CATALOGUE else efim + others
    return [*compiled, library("rusket"), library("PAMI")]


def _min_utility(case: Case) -> int:
    return int(case.options["min_utility"])


SUITES = {
    "threshold": Suite(known(is_threshold), run_threshold),
    "topk": Suite(top_k_cases, run_top_k),
    "rollup": Suite(roll_ups, run_roll_up),
    "closed": Suite(known(is_closed), run_closed),
    "windows": Suite(known(is_windows), run_windows),
}
