"""Results as files. Text stays text in each kind."""

import codecs
import datetime
import io
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation

from duckhui.errors import OptionError
from duckhui.files import formats
from duckhui.files.replacing import replacing

EXTENSIONS = (".csv", ".parquet", ".json", ".xlsx", ".html")

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def write_file(relation: DuckDBPyRelation, path: Path) -> None:
    extension = path.suffix.lower()
    with replacing(path) as draft:
        if extension == ".parquet":
            relation.write_parquet(str(draft))
        elif extension == ".xlsx":
            draft.write_bytes(_workbook(relation))
        else:
            with draft.open("wb") as file:
                # Without the byte order mark, Excel reads a CSV in the machine's old code page.
                file.write(codecs.BOM_UTF8 if extension == ".csv" else b"")
                file.writelines(formats.FORMATS[extension[1:]](relation))


def _workbook(relation: DuckDBPyRelation) -> bytes:
    import xlsxwriter

    data = io.BytesIO()
    as_text = dict.fromkeys(("strings_to_formulas", "strings_to_urls", "strings_to_numbers"), False)
    dates = {"default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}
    with xlsxwriter.Workbook(data, as_text | dates | {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # even '{=1}'
        sheet.write_row(0, 0, relation.columns, book.add_format({"bold": True}))
        for number, row in enumerate(_sheet_rows(relation), start=1):
            cells = [_sheet_cell(value) for value in row]
            if number > _SHEET_ROWS or any(len(str(cell)) > _CELL_CHARACTERS for cell in cells):
                raise OptionError("The result is more than a sheet holds: write .csv or .parquet.")
            sheet.write_row(number, 0, cells)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return data.getvalue()


def _sheet_rows(relation: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    cells = (
        formats.as_json(value, type_) if formats.is_nested(type_) else value
        for value, type_ in formats.typed_columns(relation)
    )
    for batch in relation.project(", ".join(cells)).arrow(50_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _sheet_cell(value: Any) -> Any:
    if isinstance(value, int) and abs(value) >= 10**15:
        return str(value)  # A cell keeps only 15 digits of a number.
    return value if isinstance(value, int | float | Decimal | datetime.date | None) else str(value)
