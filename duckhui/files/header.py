"""Finding the row with the column names, below any title rows."""

import functools
import re
from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from duckhui.errors import DataError
from duckhui.files.options import ReadOptions

ROWS_SEARCHED = 50
_ID = re.compile(
    r"(?i:(^|[ _.-])(id|no|nr|num|number|code|key)\.?$)|[a-z](ID|Id|No|Nr|Code|Key)$|#$"
    r"|(?i:^(basket|transaction|order|invoice|receipt|tid|index|row|store|customer|unnamed: 0)(id)?$)"
)

Row = Sequence[str | None]


def clean(cell: str | None) -> str:
    return " ".join((cell or "").split())


def names_found(row: Row, expected: Collection[str]) -> int:
    return len({clean(cell).casefold() for cell in row} & {name.casefold() for name in expected})


def find_header(rows: Sequence[Row], expected: Collection[str], options: ReadOptions) -> int:
    """The first row with the most of the expected names, or else the first full row of words."""
    if options.header_row:
        if options.header_row > len(rows):
            raise DataError(f"The header must be in the first {len(rows)} rows of this file.")
        return options.header_row - 1
    matches = [names_found(row, expected) for row in rows]
    if max(matches) >= 2:
        return matches.index(max(matches))
    filled = [[cell for cell in map(clean, row) if cell] for row in rows]
    widest = max(map(len, filled))
    for index, cells in enumerate(filled):
        has_figures = any(re.fullmatch(r"[-\d.,/: ]+", cell) for cell in cells)
        # In the wide layout the names are items, which may be numbers.
        if len(cells) >= 0.75 * widest and (options.layout == "wide" or not has_figures):
            return index
    return next((index for index, cells in enumerate(filled) if cells), 0)


def with_names(table: pa.Table, header: Row) -> pa.Table:
    """Drops empty rows, and columns with neither a name nor a value, as a last separator leaves."""
    blank = functools.reduce(pc.and_, map(_blanks, table.columns))
    if pc.any(blank).as_py():
        table = table.filter(pc.invert(blank))
    names = [clean(cell) for cell in header]
    kept = [i for i, name in enumerate(names) if name or table[i].null_count < table.num_rows]
    return table.select(kept).rename_columns([filled_in(names)[i] for i in kept])


def filled_in(names: Sequence[str]) -> list[str]:
    return [name or f"column{place}" for place, name in enumerate(names, start=1)]


def is_unnamed(name: str, place: int) -> bool:
    return name == f"column{place + 1}"


def is_id(name: str) -> bool:
    """Does the name say that the column's numbers are no amounts?"""
    return _ID.search(name) is not None


def _blanks(column: pa.ChunkedArray) -> pa.ChunkedArray:
    is_text = pa.types.is_string(column.type)
    return pc.utf8_is_space(column).fill_null(True) if is_text else column.is_null()
