"""Opening the FILE of a command as a source of sales."""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection

from duckhui import calls
from duckhui.cli import output as out
from duckhui.errors import OptionError
from duckhui.files.options import ReadOptions
from duckhui.plan import source
from duckhui.request import make_request


def split_flags(flags: dict[str, Any]) -> tuple[dict[str, Any], ReadOptions]:
    """The options that were given for mining, and those for reading the file."""
    reading = ReadOptions(*(flags.pop(name) for name in ReadOptions._fields))
    return {name: value for name, value in flags.items() if value is not None}, reading


@contextlib.contextmanager
def opened_sales(
    function: str, file: str, table: str | None, options: dict[str, Any], reading: ReadOptions
) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """A connection and the source on it. Names that the file itself gives become the label."""
    request = make_request(function, {"source": file, **options})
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
        with calls.as_view(con, "source", lines) as view:
            yield con, view
