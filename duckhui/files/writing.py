"""Results as files and streams. Text stays text in each."""

import csv
import datetime
import io
import json
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

from duckdb import DuckDBPyRelation

from duckhui.errors import OptionError
from duckhui.files.replacing import replacing

EXTENSIONS = (".csv", ".parquet", ".json", ".xlsx", ".html")

_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def rows_of(relation: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    for batch in relation.arrow(50_000):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _json(value: Any) -> str:
    if isinstance(value, list):
        return (
            "[" + ", ".join(map(_json, value)) + "]"
            if value and not isinstance(value[0], str | int)
            else json.dumps(value, ensure_ascii=False)
        )
    if isinstance(value, Decimal):
        return f"{value:f}"  # with every digit
    return json.dumps(value, ensure_ascii=False, default=str)


def write_csv(relation: DuckDBPyRelation, stream: TextIO) -> None:
    """Lists are JSON. Text that a spreadsheet would run as a formula gets a leading quote."""

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            return "'" + value if value.startswith(_FORMULA_STARTS) else value
        return _json(value) if isinstance(value, list | dict | bool | Decimal) else value

    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(cell, relation.columns))
    writer.writerows(map(cell, row) for row in rows_of(relation))


def write_json(relation: DuckDBPyRelation, stream: TextIO) -> None:
    keys = [_json(name) for name in relation.columns]
    separator = "\n"
    stream.write("[")
    for row in rows_of(relation):
        fields = (f"{key}: {_json(value)}" for key, value in zip(keys, row, strict=True))
        stream.write(f"{separator}{{{', '.join(fields)}}}")
        separator = ",\n"
    stream.write("\n]\n")


def write_spmf(relation: DuckDBPyRelation, stream: TextIO) -> None:
    from duckhui.files.spmf import result_line

    if relation.columns[:2] != ["itemset", "utility"]:
        raise OptionError(
            "SPMF's format holds plain itemsets only: use csv or json for this result."
        )
    for itemset, utility in rows_of(relation.project("itemset, utility")):
        print(result_line(itemset, utility), file=stream)


WRITERS = {"csv": write_csv, "json": write_json, "spmf": write_spmf}


def write_file(relation: DuckDBPyRelation, path: Path) -> None:
    extension = path.suffix.lower()
    with replacing(path) as draft:
        if extension == ".parquet":
            relation.write_parquet(str(draft))
        elif extension == ".xlsx":
            draft.write_bytes(_workbook(relation))
        else:
            # Without the byte order mark, Excel reads a CSV in the machine's old code page.
            with draft.open(
                "w", encoding="utf-8-sig" if extension == ".csv" else "utf-8", newline=""
            ) as file:
                WRITERS[extension[1:]](relation, file)


def _workbook(relation: DuckDBPyRelation) -> bytes:
    import xlsxwriter

    data = io.BytesIO()
    as_text = dict.fromkeys(("strings_to_formulas", "strings_to_urls", "strings_to_numbers"), False)
    dates = {"default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True}
    with xlsxwriter.Workbook(data, as_text | dates | {"nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # even '{=1}'
        sheet.write_row(0, 0, relation.columns, book.add_format({"bold": True}))
        for number, row in enumerate(rows_of(relation), start=1):
            cells = [_sheet_cell(value) for value in row]
            if number > _SHEET_ROWS or any(len(str(cell)) > _CELL_CHARACTERS for cell in cells):
                raise OptionError("The result is more than a sheet holds: write .csv or .parquet.")
            sheet.write_row(number, 0, cells)
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return data.getvalue()


def _sheet_cell(value: Any) -> Any:
    if isinstance(value, int) and abs(value) >= 10**15:
        return str(value)  # A cell keeps only 15 digits of a number.
    if isinstance(value, list | dict):
        return _json(value)
    return value if isinstance(value, int | float | Decimal | datetime.date | None) else str(value)
