"""Opening the database, and where a result goes: a table on the screen, a pipe or a file."""

import contextlib
import glob
import sys
from collections.abc import Iterator
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

import duckhui
from duckhui.engine.calls import own_errors
from duckhui.errors import OptionError
from duckhui.files import writing
from duckhui.files.formats import FORMATS
from duckhui.plan.binder import is_number
from duckhui.report import tables


@contextlib.contextmanager
def opened(database: str, read_only: bool = False) -> Iterator[DuckDBPyConnection]:
    with own_errors(), duckhui.connect(database, read_only=read_only) as con:
        con.execute("SET enable_progress_bar = false")  # It would draw on standard output.
        yield con


def check_destination(output: Path | None, format_: str | None, *inputs: str) -> None:
    """Before the work, so that a mistake costs no time."""
    if format_ and format_ not in FORMATS:
        raise OptionError(f"--format must be csv, json or spmf, not {format_!r}.")
    if output is None:
        return
    if format_:
        raise OptionError(
            "--format is for standard output, and -o goes by its extension: give one."
        )
    if output.suffix.lower() not in writing.EXTENSIONS:
        raise OptionError(
            f"-o must end in one of {', '.join(writing.EXTENSIONS)}, not {output.name!r}."
        )
    refuse_to_overwrite(output, *inputs)


def refuse_to_overwrite(output: Path, *inputs: str) -> None:
    if not output.parent.is_dir():
        raise OptionError(f"Cannot write {output}: there is no folder {output.parent}.")
    paths = (
        Path(path) for pattern in inputs for path in (pattern, *glob.glob(pattern, recursive=True))
    )
    if output.exists() and any(path.exists() and path.samefile(output) for path in paths):
        raise OptionError(f"{output} is the input: write to another file.")


def write(result: DuckDBPyRelation, output: Path | None, format_: str | None) -> None:
    if output:
        writing.write_file(result, output)
        return
    for piece in FORMATS[format_ or "csv"](result):
        if sys.stdout.isatty():
            print("\n".join(map(tables.visible, piece.decode().split("\n"))), end="")
        else:
            sys.stdout.buffer.write(piece)


def tabulated(result: DuckDBPyRelation) -> tables.Table:
    """Any query's rows, as DuckDB spells them."""
    texts = result.project(", ".join(f"#{n + 1}::VARCHAR" for n in range(len(result.columns))))
    rows = [[tables.visible("NULL" if c is None else c) for c in row] for row in texts.fetchall()]
    numeric = [is_number(str(type_)) for type_ in result.types]
    return tables.Table(list(map(tables.visible, result.columns)), rows, numeric)


def print_table(table: tables.Table, note: str = "") -> None:
    on_screen = sys.stdout.isatty()
    tall = any("\n" in cell for row in table.rows for cell in row)
    grid = Table(
        box=box.HORIZONTALS if on_screen else None, show_edge=False, pad_edge=False, show_lines=tall
    )
    for heading, numeric in zip(table.headings, table.numeric, strict=True):
        grid.add_column(
            Text(heading), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
        )
    for row in table.rows:
        grid.add_row(*map(Text, row))  # As Text, a name is never read as markup.
    if on_screen:
        Console().print(grid)
    else:
        console = Console(width=100_000, color_system=None)
        lines = (
            "".join(part.text for part in line) for line in console.render_lines(grid, pad=False)
        )
        print("\n".join(line.rstrip() for line in lines))
    if note:
        print(note)


def shortened(shown: int, total: int) -> str:
    if total == 0:
        return "No rows."
    return f"Showing {shown:,} of {total:,} rows. Write them all with -o or --format." * (
        shown < total
    )


def count(result: DuckDBPyRelation) -> int:
    return int(result.aggregate("count(*)").fetchall()[0][0])
