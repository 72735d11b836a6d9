"""Workbooks. Numbers and dates keep their types, and a column that mixes types is text."""

from collections.abc import Collection
from pathlib import Path

import fastexcel
import pyarrow as pa
import pyarrow.compute as pc

from duckhui.errors import DataError
from duckhui.files import header
from duckhui.files.options import ReadOptions, how_to_set


def read_workbook(path: Path, expected: Collection[str], options: ReadOptions) -> pa.Table:
    try:
        book = fastexcel.read_excel(path.read_bytes())
        if options.sheet and options.sheet not in book.sheet_names:
            raise DataError(f"{path} has no sheet {options.sheet!r}, only {book.sheet_names}.")
        headers = {}
        for sheet in [options.sheet] if options.sheet else book.sheet_names:
            top = book.load_sheet(
                sheet, header_row=None, skip_rows=0, n_rows=header.ROWS_SEARCHED, dtypes="string"
            )
            if rows := [list(row.values()) for row in top.to_arrow().to_pylist()]:
                at = header.find_header(rows, expected, options)
                headers[sheet] = at, rows[at]
        sheet = _choose_sheet(path, {name: row for name, (_, row) in headers.items()}, expected)
        at, names = headers[sheet]
        body = book.load_sheet(sheet, header_row=at, schema_sample_rows=None).to_arrow()
    except fastexcel.FastExcelError as error:
        raise DataError(f"Cannot read {path} as a workbook: {str(error).splitlines()[0]}") from None
    columns = [_as_integers_if_whole(column) for column in body.columns]
    return header.with_names(pa.table(columns, names=body.schema.names), names)


def _choose_sheet(path: Path, headers: dict[str, header.Row], expected: Collection[str]) -> str:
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


def _as_integers_if_whole(column: pa.Array) -> pa.Array:
    """A workbook stores every number as a double, ids too."""
    if pa.types.is_null(column.type):
        return column.cast(pa.string())
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        if pc.all(whole).as_py():
            return column.cast(pa.int64())
    return column
