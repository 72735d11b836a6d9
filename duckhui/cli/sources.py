"""Opening the FILE of a command as a source of sales."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from duckhui.cli import output as out
from duckhui.cli import roles
from duckhui.cli.names import unknown_names
from duckhui.cli.shapes import misread_shape
from duckhui.engine import calls
from duckhui.engine.quoting import literal
from duckhui.errors import OptionError
from duckhui.files import reading as readers
from duckhui.files.options import ReadOptions
from duckhui.files.sources import expected_names, lines_for
from duckhui.plan.input import source
from duckhui.report.tables import visible
from duckhui.request import make_request


class Reading(NamedTuple):
    options: ReadOptions
    files: list[str]  # if the shell has made several of a glob


def split_flags(flags: dict[str, Any]) -> tuple[dict[str, Any], Reading]:
    """The options that were given for mining, and those for reading the file."""
    options = ReadOptions(*(flags.pop(name) for name in ReadOptions._fields))
    reading = Reading(options, flags.pop("files", []))
    return {name: value for name, value in flags.items() if value is not None}, reading


@contextlib.contextmanager
def opened_sales(
    function: str, file: str, table: str | None, options: dict[str, Any], reading: Reading
) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """A connection and the source on it. Adds to the options the roles that its header gives."""
    paths = reading.files or [file]
    # A mistake in the flags costs no reading.
    stand_in = {"ts": "ts"} if roles.needs_time(options) else {}
    given = make_request(function, {"source": file, **stand_in, **options})
    with contextlib.ExitStack() as stack:
        in_database = table or any(map(source.is_database, paths))
        if in_database:
            con, sales = stack.enter_context(_opened_table(paths, table, reading.options))
        else:
            con, sales = (
                stack.enter_context(out.opened(":memory:")),
                _parquet(paths, reading.options),
            )
        if sales:
            options |= roles.from_header(
                con.sql(f"FROM {source.relation('source', sales)}"), function, options
            )
            request = make_request(function, {"source": file, **options})
        else:
            with calls.compiler_loading():
                files = stack.enter_context(
                    readers.opened(paths, reading.options, expected_names(given))
                )
                if files.columns[:3] == ["basket", "item", "utility"] and "label" in files.columns:
                    options.setdefault("label", "label")  # SPMF's item names
                if reading.options.layout == "wide":
                    _say_what_is_no_item(files.columns)
                options |= roles.from_header(files.head, function, options)
                request = make_request(function, {"source": file, **options})
                lines = lines_for(files, request, con)
            sales = stack.enter_context(calls.as_view(con, source.view_kind(paths[0]), lines))
        relation = con.sql(f"FROM {source.relation('source', sales)}")
        if note := misread_shape(request, relation):
            print(visible(note), file=sys.stderr)
        yield con, sales
        for note in unknown_names(request, relation):
            print(visible(note), file=sys.stderr)


def _say_what_is_no_item(columns: list[str]) -> None:
    if others := [name for name in columns if name not in ("basket", "item", "utility")]:
        print(visible(f"These columns are no items: {', '.join(others)}"), file=sys.stderr)


@contextlib.contextmanager
def opened_carts(
    con: DuckDBPyConnection, options: dict[str, Any], reading: Reading
) -> Iterator[dict[str, str]]:
    """The option `carts`, if it is a file that the flags for reading the sales apply to."""
    if not calls.needs_reading(options.get("carts")):
        yield {}
        return
    own = reading.options._replace(sheet=None, header_row=None)
    with calls.read_cart_file(con, options, own) as view:
        yield {"carts": view}


def _parquet(paths: list[str], options: ReadOptions) -> str:
    """The source for files that DuckDB reads as they are, or else nothing."""
    if not all(map(source.is_parquet, paths)) or options.layout not in (None, "lines"):
        return ""
    if len(paths) == 1:
        return paths[0]
    return f"(FROM read_parquet([{', '.join(map(literal, paths))}], union_by_name = true))"


@contextlib.contextmanager
def _opened_table(
    paths: list[str], table: str | None, options: ReadOptions
) -> Iterator[tuple[DuckDBPyConnection, str]]:
    file, *more = paths
    if not os.path.exists(file):
        raise OptionError(f"There is no file {file}.")
    if table and source.is_file(file):
        raise OptionError(f"--table is for DuckDB files, and {file} is not one.")
    if more or options.layout not in (None, "lines"):
        raise OptionError("A DuckDB file is read alone, and without --layout.")
    with out.opened(file, read_only=True) as con:
        if not table:
            names = ", ".join(name for (name,) in con.execute("SHOW TABLES").fetchall())
            raise OptionError(f"Choose a table of {file} with --table: it has {names or 'none'}.")
        yield con, table
