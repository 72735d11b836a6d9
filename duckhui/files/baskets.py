"""The layout 'baskets': each line lists the items of one basket."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from duckhui.errors import DataError, OptionError
from duckhui.files.delimited import start_of
from duckhui.files.options import ReadOptions, how_to_set

_HEADING = re.compile(r"(?i)(item|product|column)[ _]*\d+")
_EMPTY = ("", "NaN")  # pandas pads short rows.
_FLAGS = {"0", "1", "true", "false", "yes", "no"}
_SAMPLE_ROWS = 200
_DELIMITERS = ",;\t|"


def read_baskets(path: Path, options: ReadOptions) -> pa.Table:
    """From a file of UTF-8 with line feeds."""
    start = start_of(path)
    hint = re.match(r'"?sep=(.)"?\n', start)  # Excel's
    delimiter = options.delimiter or (hint[1] if hint else _delimiter(start))
    if not options.header_row and (title := _title(start, delimiter)):
        last = str(title.count("\n"))
        raise DataError(
            f"{title.splitlines()[0][:80]!r} may be a title or a basket. Skip the title with "
            f"{how_to_set('header_row', last)}, or put that basket further down."
        )
    if len(delimiter) > 1:
        raise OptionError(f"With this layout, delimiter is one character, not {delimiter!r}.")
    with path.open(encoding="utf-8", newline="") as file:
        lines = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            return as_lists(islice(lines, options.header_row or int(bool(hint)), None))
        except csv.Error as error:
            raise DataError(f"Line {lines.line_num} has a quote out of place: {error}.") from None


def as_lists(rows: Iterable[Iterable[str | None]]) -> pa.Table:
    """One column `items`, without empty cells, empty rows or a header."""
    cells = ([cell for cell in row if cell and cell.strip() not in _EMPTY] for row in rows)
    baskets, parts = filter(None, cells), []
    while part := list(islice(baskets, 50_000)):
        parts.append(pa.array(part, pa.list_(pa.string())))
    items = pa.chunked_array(parts, pa.list_(pa.string()))
    if parts and _is_header(*items[:2].to_pylist()):
        items = items[1:]
    _check_layout(items[:_SAMPLE_ROWS].to_pylist())
    return pa.table({"items": items})


def as_lines(baskets: pa.Table) -> pa.Table:
    items = baskets["items"]
    numbers = pc.add(pc.list_parent_indices(items), 1)
    return pa.table({"basket": numbers, "item": pc.list_flatten(items)})


def _check_layout(rows: list[list[str]]) -> None:
    """Any file can be read as baskets, so refuse those that plainly are none."""
    if len(rows) < 4:
        return
    first, *others = rows
    if all(sum(cell.strip().lower() in _FLAGS for cell in row) > 2 for row in others):
        raise DataError("The cells say yes or no, so each column is an item: use the layout wide.")
    if len(rows) > 20 and len(first) > 1 and {len(row) for row in others} == {len(first)}:
        has_numbers = any(all(map(_has_digit, column)) for column in zip(*others, strict=True))
        if has_numbers and not any(map(_has_digit, first)):
            raise DataError(
                f"The file is a table with the header {', '.join(first)[:80]}: leave the layout out."
            )
    ids, rest = [row[0] for row in others], [cell for row in others for cell in row[1:]]
    are_ids = len(set(ids)) == len(ids) and all(cell.strip().isdecimal() for cell in ids)
    if are_ids and rest and not any(cell.strip().isdecimal() for cell in rest):
        raise DataError("The first column numbers the baskets: remove it to use this layout.")


def _has_digit(cell: str) -> bool:
    return any(map(str.isdecimal, cell))


def _is_header(first: list[str], second: Sequence[str] = ()) -> bool:
    """Item 1, Item 2, Item 3 and so on, or as pandas numbers its columns."""
    if len(first) > 1 and first == [str(place) for place in range(len(first))]:
        return not all(cell.strip().isdecimal() for cell in second)
    others = [cell for cell in first if not _HEADING.fullmatch(cell.strip())]
    numbers = [int(re.sub(r"\D", "", cell)) for cell in first if cell not in others]
    if len(numbers) < 3 or numbers not in ([*range(len(numbers))], [*range(1, len(numbers) + 1)]):
        return False
    if others:
        raise DataError(f"Column {others[0]!r} holds no items: remove it to use this layout.")
    return True


def _title(start: str, delimiter: str) -> str:
    """Comments at the top, or lines of one cell above the only gap."""
    if comments := re.match(r"((# |@[A-Z]).*\n)+", start):
        return comments[0]
    mark = re.escape(delimiter)
    top, *below = re.split(rf"(?m)^(?:[{mark} ]*\n)+", start.rstrip())
    is_title = len(below) == 1 and re.fullmatch(rf"([^{mark}\n]+{mark}*\n){{1,3}}", top)
    return top if is_title else ""


def _delimiter(start: str) -> str:
    lines = re.sub(r'"[^"\n]*"', "", start).splitlines()
    counts = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
    likely = [mark for mark in counts if 2 * counts[mark] > max(counts.values())]
    if len(likely) == 1:
        return likely[0]
    if not likely and (re.fullmatch(r"[\d\s]*", start) or " " not in start):
        return " "  # as in FIMI's files
    shown = [repr(mark) for mark in likely or " ,"]
    raise DataError(f"Name what stands between the items, with {how_to_set('delimiter', *shown)}.")
