"""Reading a file as it was really saved, into typed columns."""

import glob
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import identifier
from duckhui.errors import DataError, OptionError, sentence
from duckhui.files import delimited, spmf
from duckhui.files.columns import with_types
from duckhui.files.options import ReadOptions
from duckhui.files.text import read_text
from duckhui.plan.input import source
from duckhui.plan.input.cells import Use

Uses = Callable[[list[str]], dict[str, Use]]  # from a file's columns to those wanted


class _Sheet(NamedTuple):
    table: pa.Table
    decimal: str | None = None  # the mark that the file's format suggests


def read_table(
    pattern: str, options: ReadOptions, uses: Uses, expected: Collection[str] = ()
) -> pa.Table:
    """`expected` names help to find the header and the sheet."""
    _check(options)
    pattern = os.path.expanduser(pattern)
    paths = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
    if not paths:
        raise DataError(f"There is no file {pattern}.")
    with duckdb.connect() as con:
        con.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        sheets = [_read_file(con, Path(path), expected, options) for path in paths]
        table = _stack([sheet.table for sheet in sheets], uses)
        marks = {sheet.decimal for sheet in sheets}
        likely = marks.pop() if len(marks) == 1 else None
        from_workbook = any(map(source.is_workbook, paths))
        wanted, exact_names = uses(table.column_names), all(map(_is_typed, paths))
        return with_types(con, table, wanted, options, likely, from_workbook, exact_names)


def _is_typed(path: str) -> bool:
    """Parquet and JSON say where a text begins and ends, so their names are taken as SQL takes them."""
    return source.is_file(path) and not source.is_csv(path) and not source.is_workbook(path)


def _check(options: ReadOptions) -> None:
    if options.decimal not in (None, ".", ","):
        raise OptionError(f"decimal must be '.' or ',', not {options.decimal!r}.")
    if options.date_order not in (None, "dmy", "mdy", "ymd"):
        raise OptionError(f"date_order must be dmy, mdy or ymd, not {options.date_order!r}.")
    if options.header_row is not None and options.header_row < 1:
        raise OptionError("header_row counts from 1.")


def _read_file(
    con: DuckDBPyConnection, path: Path, expected: Collection[str], options: ReadOptions
) -> _Sheet:
    try:
        if source.is_workbook(str(path)):
            from duckhui.files.workbook import read_workbook

            return _Sheet(read_workbook(path, expected, options))
        if _is_typed(str(path)):
            rows = con.sql(f"FROM {source.relation('source', glob.escape(str(path)))}")
            # In JSON, a column of ids that are numbers and texts has no type of its own.
            columns = (
                f"{identifier(name)}{' ->> ' + repr('$') if str(type_) == 'JSON' else ''} AS {identifier(name)}"
                for name, type_ in zip(rows.columns, rows.types, strict=True)
            )
            return _Sheet(rows.project(", ".join(columns)).to_arrow_table(), ".")
        text = read_text(path, options.encoding)
        if not text or text.isspace():
            raise DataError(f"{path} is empty.")
        if spmf.is_spmf(text):
            return _Sheet(spmf.read_spmf(con, text), ".")
        table, delimiter = delimited.read_delimited(con, text, expected, options)
        return _Sheet(table, "." if delimiter == "," else None)
    except OSError as error:
        raise DataError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    except duckdb.Error as error:
        raise DataError(
            f"Cannot read {path}: {sentence(error).partition(' Possible ')[0][:300]}"
        ) from None


def _stack(tables: list[pa.Table], uses: Uses) -> pa.Table:
    """The wanted columns of all files, matched by name in any case."""
    spellings: dict[str, str] = {}
    parts = []
    for table in tables:
        names = [spellings.setdefault(name.casefold(), name) for name in table.column_names]
        wanted = list(uses(list(dict.fromkeys(names))))
        for name in wanted:
            if names.count(name) > 1:
                raise DataError(f"Two columns are named {name!r}: rename one.")
        parts.append(table.rename_columns(names).select(wanted))
    try:
        return pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as error:
        raise DataError(f"The files do not fit together: {error}") from None
