"""CSV and TSV files, as columns of text."""

import glob
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import identifier, literal
from duckhui.errors import DataError
from duckhui.files import header
from duckhui.files.options import ReadOptions, how_to_set
from duckhui.files.text import whole_lines
from duckhui.plan.input.cells import QUOTE_AS_TEXT
from duckhui.plan.steps import load, render

_SAMPLE_CHARACTERS = 200_000
_HEAD_ROWS = 1000
_OR_BASKETS = f"If each line is a basket, use {how_to_set('layout', 'baskets')}."


class Delimited:
    """A file of UTF-8 with line feeds, of which only the first rows are held."""

    def __init__(
        self,
        con: DuckDBPyConnection,
        path: Path,
        expected: Collection[str],
        options: ReadOptions,
        folder: Path,
    ) -> None:
        self._con, self._path = con, path
        start = start_of(path)
        self.delimiter = options.delimiter or _sniff(con, start, folder / "sample.csv")
        self._quote = '"'
        # Title rows are narrower than the table. Spare columns show up a row that is wider.
        lines = start.split("\n")[: header.ROWS_SEARCHED]
        width = max(line.count(self.delimiter) for line in lines) + 3
        self._fields = [f"field{index}" for index in range(width)]
        if self.delimiter == "\t" and any(map(_has_quotes_as_text, whole_lines(path))):
            self._quote = ""
        top = con.sql(f"FROM {self._scan(parallel=False)} LIMIT {_HEAD_ROWS}").to_arrow_table()
        rows = [list(row.values()) for row in top.slice(0, header.ROWS_SEARCHED).to_pylist()]
        self._header_at = header.find_header(rows or [[]], expected, options)
        names = list(map(header.clean, rows[self._header_at]))
        while names and not names[-1]:
            names.pop()
        body = top.slice(self._header_at + 1).select(range(len(names)))
        self.head = body.rename_columns(header.filled_in(names))

    def copy(self, places: Mapping[str, int], target: Path) -> None:
        """Write some columns, under new names, to a Parquet file for `copied_rows`."""
        slots = {
            "columns": "".join(f"field{at} AS {identifier(name)}, " for name, at in places.items()),
            "header_at": self._header_at,
            "fields": ", ".join(self._fields),
            "spare": ", ".join(self._fields[self.head.num_columns :]),
            "target": literal(str(target)),
        }
        try:
            self._con.execute(render(load("csv.copy", scan=self._scan(parallel=True), **slots)))
        except duckdb.Error as error:
            if "quoted new lines" not in str(error):  # Only one thread can follow those.
                raise
            self._con.execute(render(load("csv.copy", scan=self._scan(parallel=False), **slots)))
        extras = f"SELECT extra FROM {copied_rows([target])} WHERE extra <> '' LIMIT 1"
        for (extra,) in self._con.execute(extras).fetchall():
            raise DataError(
                f"A row has more fields than the header, ending in {extra!r}: put quotes around any "
                f"value that holds {self.delimiter!r}, or name the header with "
                f"{how_to_set('header_row', 'N')}. {_OR_BASKETS}"
            )

    def _scan(self, parallel: bool) -> str:
        return f"""read_csv({file_literal(self._path)}, auto_detect = false, header = false,
            columns = {dict.fromkeys(self._fields, "VARCHAR")}, delim = {literal(self.delimiter)},
            quote = '{self._quote}', escape = '{self._quote}', null_padding = true,
            compression = 'none', hive_partitioning = false, parallel = {parallel})"""


def copied_rows(copies: list[Path]) -> str:
    """The rows of data in what `Delimited.copy` wrote."""
    return f"({render(load('csv.copied_rows', files=', '.join(map(file_literal, copies))))})"


def file_literal(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


def start_of(path: Path) -> str:
    """The first lines, whole."""
    with path.open(encoding="utf-8") as file:
        return file.read(_SAMPLE_CHARACTERS) + file.readline()


def _sniff(con: DuckDBPyConnection, start: str, sample: Path) -> str:
    """Blank lines, a title and Excel's `sep=` line would mislead DuckDB."""
    start = re.sub(r"\A([^,;|\t\n]*\n)+(?=.)", "", start)
    sample.write_text(re.sub(r'(?m)^("?sep=."?|[ \t]*)\n', "", start + "\n"), "utf-8", newline="")
    sniff = f"sniff_csv({file_literal(sample)}, ignore_errors = true, all_varchar = true)"
    return str(con.execute(f"SELECT Delimiter FROM {sniff}").fetchall()[0][0])


def _has_quotes_as_text(lines: bytes) -> bool:
    # Arrow's search is many times faster than re's.
    return b'"' in lines and pc.match_substring_regex(pa.scalar(lines), QUOTE_AS_TEXT).as_py()
