"""Workbooks. Numbers and dates keep their types, and a column that mixes types is text."""

import datetime
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError, CalamineWorkbook

from duckhui.errors import DataError
from duckhui.files import baskets, header
from duckhui.files.options import ReadOptions, how_to_set

_EXACT_BELOW = 2.0**53


def read_workbook(path: Path, expected: Collection[str], options: ReadOptions) -> pa.Table:
    headers, bodies = {}, {}
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if options.sheet and options.sheet not in book.sheet_names:
                raise DataError(f"{path} has no sheet {options.sheet!r}, only {book.sheet_names}.")
            for name in [options.sheet] if options.sheet else book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                top = sheet.to_python(skip_empty_area=False, nrows=header.ROWS_SEARCHED)
                if rows := [list(map(_text, row)) for row in top]:
                    at = header.find_header(rows, expected, options)
                    start = (options.header_row or 0) if options.layout == "baskets" else at + 1
                    headers[name], bodies[name] = rows[at], (sheet, start)
    except CalamineError as error:
        raise DataError(f"Cannot read {path} as a workbook: {str(error).splitlines()[0]}") from None
    name = _choose_sheet(path, headers, expected)
    sheet, start = bodies[name]
    body = sheet.to_python(skip_empty_area=False)[start:]
    if options.layout == "baskets":
        return baskets.as_lists(map(_text, row) for row in body)
    columns = [_column([row[at] for row in body]) for at in range(len(headers[name]))]
    return header.with_names(pa.table(columns, names=[""] * len(columns)), headers[name])


def _choose_sheet(path: Path, headers: Mapping[str, header.Row], expected: Collection[str]) -> str:
    if not headers:
        raise DataError(f"{path} is empty.")
    # The sheet with the columns asked for or, with none asked for, the only one with a table.
    fit = {
        sheet: (header.names_found(row, expected), min(3, sum(map(bool, row))))
        for sheet, row in headers.items()
    }
    best = [sheet for sheet in fit if fit[sheet] == max(fit.values())]
    if len(best) > 1:
        raise DataError(
            f"{path} has tables on sheets {best}: choose with {how_to_set('sheet', 'NAME')}."
        )
    return best[0]


def _column(cells: Sequence[Any]) -> pa.Array:
    values = [None if cell == "" else cell for cell in cells]  # Errors such as #NAME? come as "".
    kinds = set(map(type, values)) - {type(None)}
    if not kinds or kinds == {str}:
        return pa.array(values, pa.string())
    if kinds <= {int, float}:
        # A workbook stores every number as a double, ids too.
        column = pa.array(values, pa.float64())
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), _EXACT_BELOW))
        return column.cast(pa.int64()) if pc.all(whole).as_py() else column
    if kinds <= {datetime.date, datetime.datetime}:
        return pa.array(list(map(_text, values))).cast(pa.timestamp("us"))
    return pa.array(values if len(kinds) == 1 else list(map(_text, values)))


def _text(cell: Any) -> str | None:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < _EXACT_BELOW:
        return str(int(cell))
    if isinstance(cell, bool):
        return str(cell).upper()
    return None if cell in ("", None) else str(cell)
