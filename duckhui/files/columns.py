"""Giving each column of text the type that its use and its values call for."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from duckhui.errors import DataError
from duckhui.files import dates, numbers
from duckhui.files.cells import Cells
from duckhui.files.options import ReadOptions

# What a column is for. One with no known use gets the type that its values suggest.
NAME, NUMBER, TIME, ANY = "name", "number", "time", "any"


def with_types(
    con: DuckDBPyConnection,
    table: pa.Table,
    uses: dict[str, str],
    options: ReadOptions,
    likely: str | None,
    from_workbook: bool,
) -> pa.Table:
    """`likely` is the decimal mark that the file's format suggests."""
    columns = {name: table[name] for name in uses}
    texts = {name: Cells(con, name, column) for name, column in columns.items() if _is_text(column)}
    marks = {
        name: numbers.marks_that_fit(texts[name]) for name in texts if uses[name] in (NUMBER, ANY)
    }
    marks = {
        name: fitting
        for name, fitting in marks.items()
        if uses[name] == NUMBER
        or (fitting and texts[name].example("true") and not numbers.looks_like_ids(texts[name]))
    }
    # A column that can have only one decimal mark settles it for the others.
    certain = {mark for fitting in marks.values() if len(fitting) == 1 for mark in fitting}
    for name, cells in texts.items():
        if name in marks:
            if from_workbook and marks[name] == {","} and not options.decimal:
                numbers.refuse_lone_dots(cells)
            mark = _likely_mark(cells, certain, likely)
            columns[name] = numbers.read_numbers(cells, marks[name], options.decimal, mark)
            continue
        is_count = (
            uses[name] == TIME
            and cells.example(r"NOT regexp_full_match(value, '\d{1,7}|\d{9,}')") is None
        )
        found = None
        if uses[name] in (TIME, ANY) and not is_count and cells.example("true"):
            found = dates.read_dates(cells, options.date_order, required=uses[name] == TIME)
        columns[name] = _read_names(cells, uses[name]) if found is None else found
    return pa.table(columns)


def _is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _likely_mark(cells: Cells, certain: set[str], suggested: str | None) -> str | None:
    if len(certain) == 1:
        return next(iter(certain))
    # Commas between fields suggest a decimal point, but say nothing about a quoted "1,250".
    return None if cells.example("contains(value, ',')") else suggested


def _read_names(cells: Cells, use: str) -> pa.ChunkedArray:
    """Integers if that alters no value, and else text."""
    if use == TIME and not cells.example("true"):
        return cells.convert("NULL::DATE")
    rounded = r"regexp_full_match(text, '\d[.,]\d+E\+[1-9]\d')"
    if use == NAME and (example := cells.example(rounded, of="text")):
        raise DataError(
            f"Column {cells.name!r} has {example}, an id that a spreadsheet has rounded, so that "
            "different ids may look the same: export it again, as text."
        )
    altered = cells.example("TRY_CAST(text AS BIGINT)::VARCHAR IS DISTINCT FROM text", of="text")
    return cells.convert(
        "text::BIGINT" if cells.example("true", of="text") and not altered else "text"
    )
