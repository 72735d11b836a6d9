"""Print measurements as a Markdown table."""

from collections.abc import Iterable, Sequence


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table, padded so that it also reads well in a terminal."""
    lines = [header, ["---"] * len(header), *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        print(f"| {' | '.join(cells)} |")


def format_seconds(seconds: float) -> str:
    return f"{seconds:.3f} s"


def format_bytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}x"
