"""Opening the FILE of a command as a source of sales."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from duckhui.cli import output as out
from duckhui.cli.names import unknown_names
from duckhui.engine import calls
from duckhui.errors import OptionError
from duckhui.files.options import ReadOptions
from duckhui.plan.input import source
from duckhui.report.tables import visible
from duckhui.request import Request, make_request


def split_flags(flags: dict[str, Any]) -> tuple[dict[str, Any], ReadOptions]:
    """The options that were given for mining, and those for reading the file."""
    reading = ReadOptions(*(flags.pop(name) for name in ReadOptions._fields))
    return {name: value for name, value in flags.items() if value is not None}, reading


@contextlib.contextmanager
def opened_sales(
    function: str, file: str, table: str | None, options: dict[str, Any], reading: ReadOptions
) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """A connection and the source on it. Settles the options that depend on its columns."""
    request = make_request(function, {"source": file, **options})
    with _opened(request, table, reading, options) as (con, sales):
        relation = con.sql(f"FROM {source.relation('source', sales)}")
        yield con, sales
        for note in unknown_names(make_request(function, {"source": file, **options}), relation):
            print(visible(note), file=sys.stderr)


@contextlib.contextmanager
def _opened(
    request: Request,
    table: str | None,
    reading: ReadOptions,
    options: dict[str, Any],
) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """Names that the file itself gives become the label."""
    file = request.source
    if table or source.is_database(file):
        if not os.path.exists(file):
            raise OptionError(f"There is no file {file}.")
        if source.is_file(file):
            raise OptionError(f"--table is for DuckDB files, and {file} is not one.")
        with out.opened(file, read_only=True) as con:
            if not table:
                names = ", ".join(name for (name,) in con.execute("SHOW TABLES").fetchall())
                raise OptionError(
                    f"Choose a table of {file} with --table: it has {names or 'none'}."
                )
            yield con, table
        return
    with out.opened(":memory:") as con:
        if source.is_parquet(file):
            yield con, file
            return
        from duckhui.files.sources import read_source

        with calls.compiler_loading():
            lines = read_source(request, reading)
        if "label" in lines.column_names:
            options.setdefault("label", "label")
        with calls.as_view(con, source.view_kind(file), lines) as view:
            yield con, view
