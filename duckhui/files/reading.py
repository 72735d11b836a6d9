"""Reading a file as it was really saved, into typed columns."""

import contextlib
import glob
import os
import tempfile
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckhui.engine.quoting import identifier
from duckhui.errors import DataError, OptionError, sentence
from duckhui.files import baskets, spmf, wide
from duckhui.files.cells import Cells, Converted
from duckhui.files.columns import conversions
from duckhui.files.delimited import Delimited, copied_rows, start_of
from duckhui.files.options import ReadOptions
from duckhui.files.text import as_utf8
from duckhui.plan.input import source
from duckhui.plan.input.cells import Use

Uses = Callable[[list[str]], dict[str, Use]]  # from a file's columns to those wanted

_MOST_THREADS = 8
_MEGABYTES_A_THREAD = 250


class _Sheet(NamedTuple):
    path: str
    table: pa.Table  # Of a CSV file, only the first rows.
    decimal: str | None = None  # the mark that the file's format suggests
    csv: Delimited | None = None


@contextlib.contextmanager
def opened(
    patterns: Sequence[str], options: ReadOptions, expected: Collection[str] = ()
) -> Iterator["Files"]:
    """`expected` names help to find the header and the sheet."""
    options = _checked(options)
    paths = []
    for pattern in map(os.path.expanduser, patterns):
        found = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        if not found:
            raise DataError(f"There is no file {pattern}.")
        paths += found
    with (
        tempfile.TemporaryDirectory(prefix="duckhui-") as folder,
        duckdb.connect(config={"temp_directory": os.path.join(folder, "spill")}) as con,
    ):
        con.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        once = {os.path.realpath(path): path for path in paths}
        yield Files(con, Path(folder), list(once.values()), options, expected)


class Files:
    """Files whose columns are known. `table` or `lazily` reads their rows, once."""

    def __init__(
        self,
        con: DuckDBPyConnection,
        folder: Path,
        paths: list[str],
        options: ReadOptions,
        expected: Collection[str],
    ) -> None:
        self._con, self._folder, self._options, self.paths = con, folder, options, paths
        self._sheets = [self._open(number, path, expected) for number, path in enumerate(paths)]
        if options.layout in ("baskets", "wide"):
            table = self._in_memory(lambda names: dict.fromkeys(names, Use.ANY))
            is_wide = options.layout == "wide"
            lines = wide.as_lines(table, expected) if is_wide else baskets.as_lines(table)
            self._sheets = [_Sheet(paths[0], lines, self._likely_decimal)]

    @property
    def head(self) -> DuckDBPyRelation:
        """The first file's first rows or more, without their types."""
        return self._con.from_arrow(self._sheets[0].table)

    @property
    def columns(self) -> list[str]:
        """Those of the first file."""
        return list(self._sheets[0].table.column_names)

    def table(self, uses: Uses) -> pa.Table:
        return self._con.sql(self._query(uses, in_order=True)).to_arrow_table()

    def lazily(
        self, con: DuckDBPyConnection, uses: Uses, in_order: bool
    ) -> DuckDBPyRelation | pa.Table:
        """For another connection. The rows of CSV files stay on disk, if it may read them there."""
        may_read = con.execute("SELECT current_setting('enable_external_access')").fetchall()[0][0]
        if not may_read or not self._are_csv:
            return self.table(uses)
        query = self._query(uses, in_order)
        self._con.close()  # Mining needs its memory.
        return con.sql(query)

    @property
    def _are_csv(self) -> bool:
        return all(sheet.csv for sheet in self._sheets)

    @property
    def _likely_decimal(self) -> str | None:
        marks = {sheet.decimal for sheet in self._sheets}
        return marks.pop() if len(marks) == 1 else None

    def _open(self, number: int, path: str, expected: Collection[str]) -> _Sheet:
        con, options, folder = self._con, self._options, self._folder / str(number)
        with _naming(path):
            if source.is_workbook(path):
                from duckhui.files.workbook import read_workbook

                return _Sheet(path, read_workbook(Path(path), expected, options))
            if _is_typed(path):
                if options.layout == "baskets":
                    raise OptionError(
                        f"{path} has columns: name that of the items with items := 'column'."
                    )
                return _Sheet(path, _read_typed(con, path), ".")
            folder.mkdir()
            text = as_utf8(Path(path), options.encoding, folder)
            if not start_of(text).strip():
                raise DataError(f"{path} is empty.")
            if options.layout == "baskets":
                return _Sheet(path, baskets.read_baskets(text, options))
            if spmf.is_spmf(text):
                return _Sheet(path, spmf.read_spmf(con, text.read_text("utf-8")), ".")
            csv = Delimited(con, text, expected, options, folder)
            return _Sheet(path, csv.head, "." if csv.delimiter == "," else None, csv)

    def _places(self, uses: Uses) -> list[dict[str, int]]:
        """Where each file has the wanted columns, which are matched by name in any case."""
        spellings: dict[str, str] = {}
        places = []
        for sheet in self._sheets:
            names = [spellings.setdefault(n.casefold(), n) for n in sheet.table.column_names]
            wanted = uses(list(dict.fromkeys(names)))
            for name in (name for name in wanted if names.count(name) > 1):
                raise DataError(f"Two columns are named {name!r}: rename one.")
            places.append({name: names.index(name) for name in wanted})
        return places

    def _copy(self, sheet: _Sheet, places: dict[str, int]) -> Path:
        assert sheet.csv
        target = self._folder / f"{uuid.uuid4().hex}.parquet"
        with _naming(sheet.path):
            sheet.csv.copy(places, target)
        return target

    def _in_memory(self, uses: Uses) -> pa.Table:
        parts = []
        for sheet, places in zip(self._sheets, self._places(uses), strict=True):
            table = sheet.table.select(list(places.values()))
            if sheet.csv:
                own = {f"c{at}": at for at in places.values()}
                rows = copied_rows([self._copy(sheet, own)])
                table = self._con.sql(f"SELECT {', '.join(own)} FROM {rows}").to_arrow_table()
            parts.append(table.rename_columns(list(places)))
        try:
            return pa.concat_tables(parts, promote_options="permissive")
        except pa.ArrowException as error:
            raise DataError(f"The files do not fit together: {error}") from None

    def _raw_rows(self, uses: Uses) -> tuple[str, dict[str, Use]]:
        """A relation whose columns c0, c1... are the wanted ones, and the uses of those."""
        places = self._places(uses)
        names = list(dict.fromkeys(name for own in places for name in own))
        wanted = uses(names)
        wanted = {name: wanted[name] for name in names}
        if not self._are_csv:
            table = self._in_memory(uses)
            columns = (_as_operand(table[name], use) for name, use in wanted.items())
            self._con.register("raw_rows", pa.table({f"c{n}": c for n, c in enumerate(columns)}))
            return "raw_rows", wanted
        # DuckDB would take as much memory as it may, and here gains nothing by it.
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        self._con.execute(
            f"SET threads = {threads}; SET memory_limit = '{(threads + 1) * _MEGABYTES_A_THREAD}MB'"
        )
        copies = [
            self._copy(sheet, {f"c{names.index(name)}": at for name, at in own.items()})
            for sheet, own in zip(self._sheets, places, strict=True)
        ]
        return copied_rows(copies), wanted

    def _query(self, uses: Uses, in_order: bool) -> str:
        rows, wanted = self._raw_rows(uses)
        own = {name: f"c{number}" for number, name in enumerate(wanted)}
        raw = self._con.sql(f"FROM {rows}")
        types = dict(zip(raw.columns, map(str, raw.types), strict=True))
        texts = {
            name: Cells(self._con, name, rows, column, self._folder)
            for name, column in own.items()
            if types[column] == "VARCHAR"
        }
        kinds = any(map(source.is_workbook, self.paths)), all(map(_is_typed, self.paths))
        converted = conversions(texts, wanted, self._options, self._likely_decimal, *kinds)
        columns = {name: converted.get(name, Converted(column)) for name, column in own.items()}
        selected = ", ".join(f"{each.sql} AS {identifier(name)}" for name, each in columns.items())
        joins = "".join(each.join for each in columns.values())
        if in_order and joins:
            numbered = f"(SELECT *, row_number() OVER () AS place FROM {rows}) AS numbered"
            return f"SELECT {selected} FROM {numbered}{joins} ORDER BY numbered.place ASC"
        return f"SELECT {selected} FROM {rows}{joins}"


def _is_typed(path: str) -> bool:
    """Parquet and JSON say where a text begins and ends, so their names are taken as SQL takes them."""
    return source.is_file(path) and not source.is_csv(path) and not source.is_workbook(path)


def _checked(options: ReadOptions) -> ReadOptions:
    if options.decimal not in (None, ".", ","):
        raise OptionError(f"decimal must be '.' or ',', not {options.decimal!r}.")
    if options.date_order not in (None, "dmy", "mdy", "ymd"):
        raise OptionError(f"date_order must be dmy, mdy or ymd, not {options.date_order!r}.")
    if options.layout not in (None, "lines", "baskets", "wide"):
        raise OptionError(f"layout must be lines, baskets or wide, not {options.layout!r}.")
    if options.header_row is not None and options.header_row < 1:
        raise OptionError("header_row counts from 1.")
    return options._replace(delimiter=(options.delimiter or "").replace("\\t", "\t"))


def _read_typed(con: DuckDBPyConnection, path: str) -> pa.Table:
    rows = con.sql(f"FROM {source.relation('source', glob.escape(path))}")
    # In JSON, a column of ids that are numbers and texts has no type of its own.
    columns = (
        f"{identifier(name)}{' ->> ' + repr('$') if str(type_) == 'JSON' else ''} AS {identifier(name)}"
        for name, type_ in zip(rows.columns, rows.types, strict=True)
    )
    return rows.project(", ".join(columns)).to_arrow_table()


def _as_operand(column: pa.ChunkedArray, use: Use) -> pa.ChunkedArray:
    """A workbook's days are timestamps, to which SQL cannot add a time of day."""
    if use == Use.OPERAND and pa.types.is_timestamp(column.type) and column.type.tz is None:
        days = column.cast(pa.date32())
        if pc.all(pc.equal(days.cast(column.type), column)).as_py():
            return days
    return column


@contextlib.contextmanager
def _naming(path: str) -> Iterator[None]:
    """Say which file cannot be read."""
    try:
        yield
    except OSError as error:
        raise DataError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        raise DataError(
            f"Cannot read {path}: {sentence(error).partition(' Possible ')[0][:300]}"
        ) from None
