"""The suites: which cases each takes, and which peers it runs on them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.cases import Case
from benchmarks.peers.comparison import Comparison, add_given_threshold, compare
from benchmarks.peers.export import count_items, export_whole, export_windows
from benchmarks.peers.miners import Peer, Programs, dphim, library, spmf
from benchmarks.peers.race import race, race_windows

LARGE_CATALOGUE = 10_000


class Suite(NamedTuple):
    takes: Callable[[Case], bool]
    run: Callable[[Case, Programs, Path], Comparison]  # The path is a folder for its files.


def is_threshold(case: Case) -> bool:
    # These peers are only right when no utility is negative.
    return set(case.options) == {"min_utility"} and not case.name.endswith("_negative")


def run_threshold(case: Case, programs: Programs, folder: Path) -> Comparison:
    source = export_whole(case, folder)
    return compare(case, race(_threshold_peers(case, programs), source, _min_utility(case)))


def is_top_k(case: Case) -> bool:
    return set(case.options) == {"top_k"}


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
    "threshold": Suite(is_threshold, run_threshold),
    "topk": Suite(is_top_k, run_top_k),
    "closed": Suite(is_closed, run_closed),
    "windows": Suite(is_windows, run_windows),
}
