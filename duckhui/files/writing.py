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
from duckhui.files.parquet import write_parquet
from duckhui.files.replacing import replacing
from duckhui.plan.binder import decimal_scale, is_integer

EXTENSIONS = (".csv", ".parquet", ".json", ".xlsx", ".html")

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def write_file(relation: DuckDBPyRelation, path: Path) -> None:
    extension = path.suffix.lower()
    with replacing(path) as draft:
        if extension == ".parquet":
            write_parquet(relation, draft)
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
    columns = formats.typed_columns(relation)
    cells = ", ".join(_for_sheet(*column) for column in columns)
    for batch in relation.project(cells).arrow(50_000):
        values = (
            [cell and Decimal(cell) for cell in column.to_pylist()]
            if _is_exact(type_)
            else column.to_pylist()
            for column, (_, type_) in zip(batch.columns, columns, strict=True)
        )
        yield from zip(*values, strict=True)


def _is_exact(type_: str) -> bool:
    return is_integer(type_) or decimal_scale(type_) is not None


def _for_sheet(value: str, type_: str) -> str:
    """Arrow lacks the longest integers, and Python lacks nanoseconds."""
    if formats.is_nested(type_):
        return formats.as_json(value, type_)
    if _is_exact(type_) or type_ in ("BIGNUM", "VARINT"):
        return f"{value}::VARCHAR"
    return f"{value}::{type_.removesuffix('_NS')}" if type_.endswith("_NS") else value


def _sheet_cell(value: Any) -> Any:
    if isinstance(value, Decimal) and (value.adjusted() >= 15 or Decimal(f"{value:.15g}") != value):
        return f"{value:f}"  # A cell keeps only 15 digits of a number.
    return value if isinstance(value, int | float | Decimal | datetime.date | None) else str(value)
