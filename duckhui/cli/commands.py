"""The commands, their own flags and their help."""

import functools
import glob
import os
from pathlib import Path
from typing import Annotated, Any

import typer

import duckhui
from duckhui.cli.flags import OF_CLUSTER, StrictCommand, with_flags
from duckhui.request import FUNCTIONS, OPTIONS

app = typer.Typer(
    help="Find the combinations of products that earn the most.",
    epilog="Example: duckhui bundles sales.csv -o report.html",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
)
_command = functools.partial(app.command, cls=StrictCommand)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"duckhui {duckhui.__version__}")
        raise typer.Exit


@app.callback()
def _own_flags(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    pass


_FILE = "CSV, TSV, xlsx, Parquet, JSON lines, SPMF, a glob or a DuckDB file."
File = Annotated[str, typer.Argument(help=_FILE)]
Database = Annotated[Path, typer.Argument(help="A DuckDB file.", exists=True, dir_okay=False)]
Table = Annotated[str | None, typer.Option(help="The table or view, if FILE is a DuckDB file.")]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write a .csv, .parquet, .json, .xlsx or .html file."),
]
Format = Annotated[
    str | None, typer.Option("--format", help="Print csv, json or spmf, not a table.")
]
TimeZone = Annotated[str | None, typer.Option(help="Where days begin, for times with an offset.")]
Ids = Annotated[bool, typer.Option("--ids", help="Show each item's id beside its label.")]
Measures = Annotated[
    bool, typer.Option("--measures", help="Write all the measures that the table shows.")
]
Period = Annotated[
    str | None, typer.Option(help="The date column that gives a report its period, without --ts.")
]

_COLUMNS = "sales.csv --basket order_id --item product --utility 'qty * price'"
_WEEKS = "--ts sold_at --slide '1 week' --width '4 weeks'"
_MINING_COMMANDS = {
    "bundles": (
        "The bundles that earn the most beyond chance. Start here.",
        f"{_COLUMNS} --label name -o report.html",
    ),
    "contrast": (
        "The bundles that set each segment apart, such as a month or a store.",
        f"{_COLUMNS} --segment 'month(sold_at)'",
    ),
    "mine": ("The itemsets that earn the most in all.", f"{_COLUMNS} --min-share 0.01"),
    "windows": ("The best itemsets of each sliding window.", f"{_COLUMNS} {_WEEKS} --kind bundles"),
    "changes": ("Which itemsets are new, rising, falling or dropped.", f"{_COLUMNS} {_WEEKS}"),
    "rules": ("What else is in the baskets that hold some items.", f"{_COLUMNS} --antecedent tea"),
    "recommend": ("The best items to offer for each cart.", f"{_COLUMNS} --carts carts.csv"),
}


def _check_several(files: list[str], output: Path | None) -> None:
    from duckhui.cli.output import refuse_to_overwrite

    for file in files[1:]:
        if not os.path.exists(file) and not glob.glob(file, recursive=True):
            raise typer.BadParameter(f"There is no file {file}. Put a value with spaces in quotes.")
    if output:
        refuse_to_overwrite(output, *files)


def _add_mining_command(name: str, summary: str, example: str) -> None:
    default = "With no threshold: the top 20 of 2 to 4 items that sold at least twice."
    if name in ("bundles", "contrast"):
        default = (
            "By default: up to 20, of 2 to 4 items, in 5 baskets or more and with no item in two."
        )
    positional, keywords = FUNCTIONS[f"hui_{name}"]
    if name == "recommend":
        default = (
            "By default: up to 3 for each cart, by rules from one item that hold in 5 baskets."
        )

    @_command(
        name,
        help=f"{summary}\n\n{default}",
        epilog=f"Example: duckhui {name} {example}",
    )
    @with_flags([*positional[1:], *keywords, *(OF_CLUSTER if name in ("mine", "windows") else ())])
    def command(
        files: Annotated[list[str], typer.Argument(metavar="FILE...", help=_FILE)],
        table: Table = None,
        output: Output = None,
        format_: Format = None,
        time_zone: TimeZone = None,
        ids: Ids = False,
        measures: Measures = False,
        period: Period = None,
        **flags: Any,
    ) -> None:
        from duckhui.cli.mining import run, run_on_cluster

        file = files[0]
        if any(flags.get(each) for each in OF_CLUSTER):
            if len(files) > 1 or table or ids or measures or period:
                raise typer.BadParameter(
                    "--cluster takes one file or a glob in quotes, and no --table, --ids, --measures or --period."
                )
            return run_on_cluster(name, file, output, format_, time_zone, flags)
        if len(files) > 1:
            _check_several(files, output)
            file, flags["files"] = f"{file} and {len(files) - 1} more", files
        run(name, file, table, output, format_, time_zone, flags, ids, measures, period)


for _name, (_summary, _example) in _MINING_COMMANDS.items():
    _add_mining_command(_name, _summary, _example)


@_command(epilog="Example: duckhui sql shop.duckdb \"FROM hui_mine('sales', top_k := 10)\"")
def sql(
    words: Annotated[
        list[str],
        typer.Argument(metavar="[DB] QUERY", help="SQL, a .sql file, or - for standard input."),
    ],
    output: Output = None,
    format_: Format = None,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Share DB with other readers.")
    ] = False,
) -> None:
    """Run a query or a script with duckhui's functions loaded."""
    from duckhui.cli.scripts import run

    if len(words) > 2:
        raise typer.BadParameter("Put the query in quotes.")
    run(words[0] if len(words) == 2 else ":memory:", words[-1], output, format_, read_only)


@_command(epilog="Example: duckhui refresh shop.duckdb weekly --since 2024-06-01")
def refresh(
    db: Database,
    name: Annotated[str | None, typer.Argument(help="One stream or index. Default: all.")] = None,
    since: Annotated[str | None, typer.Option(help=OPTIONS["since"].help)] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help=OPTIONS["rebuild"].help)] = False,
) -> None:
    """Bring stored streams and indexes up to date."""
    from duckhui.cli.scripts import refresh

    refresh(db, name, since, rebuild)


@_command(epilog="Example: duckhui publish shop.duckdb weekly dashboard.duckdb")
def publish(
    db: Database,
    name: Annotated[str, typer.Argument(help="The stream.")],
    out: Annotated[Path, typer.Argument(help="A .duckdb file, or a folder for Parquet files.")],
) -> None:
    """Copy a stream's views for a dashboard, replacing the last copy at once."""
    from duckhui.cli.output import opened

    with opened(str(db), read_only=True) as con:
        duckhui.publish(name, out, con=con)


@_command(epilog=f"Example: duckhui to-spmf {_COLUMNS} sales_spmf.txt")
@with_flags(FUNCTIONS["to_spmf"].keywords)
def to_spmf(
    file: File,
    out: Annotated[Path, typer.Argument(help="The text file to write.")],
    table: Table = None,
    **flags: Any,
) -> None:
    """Write the sales as input for SPMF or PAMI."""
    from duckhui.cli.mining import convert

    convert(file, table, out, flags)


@_command("compile")
def compile_() -> None:
    """Compile the search now, so that no query waits for it. For images and CI."""
    from duckhui.engine.compiling import compile_kernels

    compile_kernels()


@_command(epilog="Example: duckhui generate t10i4.parquet --baskets 100000 --start 2024-01-01")
def generate(
    out: Annotated[Path, typer.Argument(help="A .parquet file or, with --table, a DuckDB file.")],
    table: Annotated[str | None, typer.Option(help="The table to create.")] = None,
    baskets: Annotated[int | None, typer.Option(help="D, the number of baskets.")] = None,
    basket_length: Annotated[float | None, typer.Option(help="T, a basket's mean size.")] = None,
    pattern_length: Annotated[float | None, typer.Option(help="I, a pattern's mean size.")] = None,
    items: Annotated[int | None, typer.Option(help="N, the number of items.")] = None,
    patterns: Annotated[int | None, typer.Option(help="The number of patterns.")] = None,
    max_quantity: Annotated[int | None, typer.Option(help="Quantities run from 1 to this.")] = None,
    start: Annotated[str | None, typer.Option(help="Add a column ts from this time on.")] = None,
    days: Annotated[float | None, typer.Option(help="The days that ts spans.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same lines.")] = None,
) -> None:
    """Generate baskets in the style of IBM Quest. The default is T10.I4.D100K with 1,000 items."""
    shape = {name: value for name, value in locals().items() if value is not None}
    from duckhui.cli.output import opened

    if not table and out.suffix.lower() != ".parquet":
        raise typer.BadParameter("OUT must end in .parquet, or be a DuckDB file with --table.")
    del shape["out"]
    with opened(str(out) if table else ":memory:") as con:
        duckhui.generate(shape.pop("table", out), con=con, **shape)
