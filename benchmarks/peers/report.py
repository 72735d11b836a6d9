"""Print a suite's comparisons as Markdown."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from benchmarks.peers.comparison import Comparison
from benchmarks.peers.key_types import MONEY
from benchmarks.peers.race import TIMED_OUT, TIMEOUT_SECONDS, Race
from benchmarks.peers.run import Run
from benchmarks.table import format_bytes, format_ratio, format_seconds, print_table

HEADER = ["Case", "Itemsets", "duckhui", "Memory", "Fastest peer", "Time", "Memory", "Speed-up"]


def print_report(suite: str, comparisons: Sequence[Comparison]) -> None:
    print(f"## {suite}\n")
    _print_speed_ups(comparisons)
    if any(each.fastest_peer and each.fastest_peer.writing_seconds for each in comparisons):
        _print_with_writing(comparisons)
    if all(each.key_types for each in comparisons):
        _print_key_types(comparisons)
    if any(comparison.given_threshold for comparison in comparisons):
        _print_top_k_costs(comparisons)
    for comparison in comparisons:
        print(f"- {comparison.case.name}: {_describe_peers(comparison.peers)}")
        for problem in comparison.problems:
            print(f"  - **Problem:** {problem}")
    print(flush=True)


def _print_speed_ups(comparisons: Sequence[Comparison]) -> None:
    ratios = [
        TIMEOUT_SECONDS / each.duckhui.seconds
        if each.duckhui and each.peers.timed_out
        else _ratio(each.fastest_peer, each.duckhui)
        for each in comparisons
    ]
    rows = (
        [
            each.case.name,
            f"{each.duckhui.answer.itemsets:,}" if each.duckhui else "-",
            *_run_cells(each.duckhui),
            each.peers.winner or each.peers.timed_out or "none",
            *([TIMED_OUT, "-"] if each.peers.timed_out else _run_cells(each.fastest_peer)),
        ]
        for each in comparisons
    )
    _print_with_ratios(HEADER, rows, ratios)
    if stopped := [each.case.name for each in comparisons if each.peers.timed_out]:
        print(f"The speed-ups of {', '.join(stopped)}, and so the mean, are lower bounds.\n")


def _print_key_types(comparisons: Sequence[Comparison]) -> None:
    times = {each.case.name: each.key_types for each in comparisons}
    for money in MONEY:
        header = ["Case", "Integers", f"Text ids and {money} money", "Time over integers"]
        rows = (
            [name, *map(format_seconds, (own["integers"], own[money]))]
            for name, own in times.items()
        )
        _print_with_ratios(header, rows, [own[money] / own["integers"] for own in times.values()])


def _print_with_writing(comparisons: Sequence[Comparison]) -> None:
    rows, ratios = [], []
    for each in comparisons:
        if each.peers.runs and each.duckhui:
            name = each.peers.first_to_file
            seconds = each.peers.runs[name].seconds_to_file
            rows.append([each.case.name, name, format_seconds(seconds)])
            ratios.append(seconds / each.duckhui.seconds)
    _print_with_ratios(["Case", "First to its result file", "Time", "Speed-up"], rows, ratios)


def _print_top_k_costs(comparisons: Sequence[Comparison]) -> None:
    header = ["Case", "duckhui given the final threshold", "Memory", "Top-k time over that"]
    rows = ([each.case.name, *_run_cells(each.given_threshold)] for each in comparisons)
    ratios = [_ratio(each.duckhui, each.given_threshold) for each in comparisons]
    _print_with_ratios(header, rows, ratios)


def _print_with_ratios(
    header: Sequence[str], rows: Iterable[Sequence[str]], ratios: Sequence[float | None]
) -> None:
    """Print a table whose last column holds `ratios`, and their geometric mean under it."""
    cells = [format_ratio(ratio) if ratio else "-" for ratio in ratios]
    print_table(header, ([*row, cell] for row, cell in zip(rows, cells, strict=True)))
    if known := [ratio for ratio in ratios if ratio]:
        mean = format_ratio(geometric_mean(known))
        print(f"\nGeometric mean: {mean} over {len(known)} of {len(ratios)} cases.")
    print()


def _ratio(top: Run | None, bottom: Run | None) -> float | None:
    return top.seconds / bottom.seconds if top and bottom else None


def _run_cells(run: Run | None) -> list[str]:
    return [format_seconds(run.seconds), format_bytes(run.peak_bytes)] if run else ["-", "-"]


def _describe_peers(peers: Race) -> str:
    times = {name: format_seconds(run.seconds) for name, run in peers.runs.items()}
    return "; ".join(f"{name} {outcome}" for name, outcome in (times | peers.missing).items())
