"""CSV and TSV files, as columns of text."""

import re
import tempfile
from collections.abc import Collection
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import literal
from duckhui.errors import DataError
from duckhui.files import header
from duckhui.files.options import ReadOptions, how_to_set
from duckhui.plan.input.cells import QUOTE_AS_TEXT

_SAMPLE_CHARACTERS = 200_000


def read_delimited(
    con: DuckDBPyConnection, text: str, expected: Collection[str], options: ReadOptions
) -> tuple[pa.Table, str]:
    """The table and its delimiter."""
    with tempfile.TemporaryDirectory() as folder:
        whole, sample = Path(folder, "whole.csv"), Path(folder, "sample.csv")
        whole.write_text(text, "utf-8", newline="")
        delimiter = (options.delimiter or "").replace("\\t", "\t")
        if not delimiter:
            sample.write_text(_sample(text), "utf-8", newline="")
            sniff = f"sniff_csv({literal(str(sample))}, ignore_errors = true, all_varchar = true)"
            (delimiter,) = con.execute(f"SELECT Delimiter FROM {sniff}").fetchall()[0]
        # Title rows are narrower than the table. Spare columns show up a row that is wider.
        lines = text[:_SAMPLE_CHARACTERS].split("\n")
        width = max(line.count(delimiter) for line in lines[: header.ROWS_SEARCHED]) + 3
        columns = {f"field{index}": "VARCHAR" for index in range(width)}
        quote = "" if delimiter == "\t" and _has_quotes_as_text(text) else '"'
        cells = con.sql(f"""
            FROM read_csv({literal(str(whole))}, auto_detect = false, columns = {columns},
                delim = {literal(delimiter)}, quote = '{quote}', escape = '{quote}', header = false,
                null_padding = true, parallel = false)
        """).to_arrow_table()
    rows = [list(row.values()) for row in cells.slice(0, header.ROWS_SEARCHED).to_pylist()]
    at = header.find_header(rows or [[]], expected, options)
    table = header.with_names(cells.slice(at + 1), rows[at])
    last_named = header.clean(next((c for c in reversed(rows[at]) if header.clean(c)), ""))
    if table.num_columns and table.column_names[-1] != last_named:
        extra = next(filter(None, table[-1].drop_null().to_pylist()), "")
        if extra.strip():
            raise DataError(
                f"A row has more fields than the header, ending in {extra!r}: put quotes around any "
                f"value that holds {delimiter!r}, or name the header with "
                f"{how_to_set('header_row', 'N')}."
            )
    return table, delimiter


def _has_quotes_as_text(text: str) -> bool:
    whole = pa.scalar(text, pa.large_string())  # Arrow's search is many times faster than re's.
    return bool(pc.match_substring_regex(whole, QUOTE_AS_TEXT).as_py())


def _sample(text: str) -> str:
    """Whole lines from the start, without the blank ones and Excel's `sep=` line."""
    start = (
        text if len(text) < _SAMPLE_CHARACTERS else text[:_SAMPLE_CHARACTERS].rpartition("\n")[0]
    )
    return re.sub(r'(?m)^("?sep=."?|[ \t]*)\n', "", start + "\n")
