"""The layout 'wide': a row for each basket, and a column for each item."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from duckhui.errors import DataError
from duckhui.files import header
from duckhui.files.cells import BLANKS

_YES = pa.array(["true", "t", "yes", "y", "x"])
_NO = pa.array(["", "false", "f", "no", "n", "?", *BLANKS])
_NUMBER = r"^[-+(\s]*\pS?\s*[-+]?[.,]?\d[\d.,'\pZ]*(e[-+]?\d+)?\s*\pS?[-)]?$"
_ZERO = r"^[^1-9]*(e[-+]?\d+)?$"
_TIME = re.compile(r"(?i)(.*[ _])?(date|time|timestamp|year|month|week)")
_TOTALS = ("total", "totals", "sum", "grand total")
_OF_TOTALS = re.compile(r"(?i)(.*[ _]|sub)?totals?([ _].*)?")
_TO_KEEP = "name it in a flag such as --basket (in Python, duckhui.read(path, text=...))"


def as_lines(table: pa.Table, named: Collection[str]) -> pa.Table:
    """basket, item, utility if a cell holds other than 1, and the columns that are no items.

    Those are the `named` ones, ids, and the columns of words or dates.
    """
    folded = {name.casefold() for name in named}
    kept, parts = {}, []
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        is_other = name.casefold() in folded or _names_no_item(name, place, column)
        if is_other or (amounts := _amounts(name, column, is_first=place == 0)) is None:
            kept[name] = column
        else:
            rows = pc.indices_nonzero(amounts.is_valid()).cast(pa.int64())
            item = pa.repeat(name, len(rows))
            parts.append(pa.table({"basket": rows, "item": item, "utility": amounts.drop_null()}))
    if not parts:
        raise DataError(
            "No column holds only 0 and 1, TRUE and FALSE, or amounts, as an item's must."
        )
    lines = pa.concat_tables(parts).sort_by("basket")
    if _ends_in_totals(table, lines):
        raise DataError("The last row holds totals, and would count as a basket: remove it.")
    _check_alike(parts, table.num_rows)
    columns = {"basket": pc.add(lines["basket"], 1), "item": lines["item"]}
    if _has_amounts(lines):
        columns["utility"] = lines["utility"]
    for name, column in kept.items():
        if name.casefold() in ("item", "utility"):
            raise DataError(f"Column {name!r} shows a line to a row, and not the layout 'wide'.")
        columns["basket" if name.casefold() == "basket" else name] = column.take(lines["basket"])
    return pa.table(columns)


def _names_no_item(name: str, place: int, column: pa.ChunkedArray) -> bool:
    if not header.is_id(name) and not _TIME.fullmatch(name):
        return header.is_unnamed(name, place)
    # A Car key that is bought or not is an item after all.
    values = {str(value).lower() for value in pc.unique(column)[:102].to_pylist()}
    if values in ({"0", "1"}, {"true", "false"}):
        return False
    if all(re.fullmatch(r"\d\d?", value) for value in values):
        zeros = pc.sum(pc.equal(column.cast(pa.string()), "0"), min_count=0).as_py()
        if 4 * zeros > len(column):  # Medjool dates, or the id of a promotion.
            raise DataError(f"Column {name!r} may be an item: rename it if so, or {_TO_KEEP}.")
    return True


def _has_amounts(lines: pa.Table) -> bool:
    return not pc.all(pc.equal(lines["utility"], "1"), min_count=0).as_py()


def _check_alike(items: list[pa.Table], rows: int) -> None:
    """Among columns of yes or no, one with a number in every row is an age, a store or a sum."""
    with_gaps = [lines for lines in items if len(lines) < rows]
    are_flags = len(with_gaps) > 1 and not any(map(_has_amounts, with_gaps))
    for lines in items:
        name = lines["item"][0].as_py() if len(lines) else ""
        if (are_flags or _OF_TOTALS.fullmatch(name)) and _has_amounts(lines) and len(lines) == rows:
            raise DataError(f"Column {name!r} may be no item: remove it, or {_TO_KEEP}.")


def _ends_in_totals(table: pa.Table, lines: pa.Table) -> bool:
    """The last row says so, or it alone has amounts other than 1."""
    if any(str(cell).strip(" :").casefold() in _TOTALS for column in table for cell in column[-1:]):
        return True
    rows = lines["basket"].filter(pc.not_equal(lines["utility"], "1"))
    return bool(len(rows) > 1 and rows[0].as_py() == table.num_rows - 1 > 3)


def _amounts(name: str, column: pa.ChunkedArray, is_first: bool) -> pa.Array | None:
    """As text, and NULL where the item is absent. None for a column of words or dates."""
    if pa.types.is_temporal(column.type) or pa.types.is_nested(column.type):
        return None
    cells = pc.utf8_trim_whitespace(column.cast(pa.string()).combine_chunks()).fill_null("")
    distinct = pc.unique(cells)
    lower = pc.utf8_lower(distinct)
    is_yes, is_no = pc.is_in(lower, _YES), pc.is_in(lower, _NO)
    is_number = pc.match_substring_regex(lower, _NUMBER)
    is_date = pc.match_substring_regex(lower, r"^\d\d?\.\d\d?\.\d{2,4}$")
    is_amount = pc.or_(is_yes, pc.and_not(is_number, is_date))
    if words := distinct.filter(pc.invert(pc.or_(is_amount, is_no))).to_pylist():
        if not pc.any(is_amount).as_py():
            return None
        raise DataError(
            f"Column {name!r} has amounts and also {words[0]!r}: correct that or, if it is no item, {_TO_KEEP}."
        )
    counts_rows = (
        is_first and len(distinct) == len(cells) > 4 and pc.all(pc.ascii_is_decimal(cells)).as_py()
    )
    if counts_rows or name.casefold() in _TOTALS:
        raise DataError(f"Column {name!r} may be no item: remove it, or {_TO_KEEP}.")
    is_absent = pc.or_(is_no, pc.and_(is_number, pc.match_substring_regex(lower, _ZERO)))
    amounts = pc.if_else(is_absent, None, pc.if_else(is_yes, "1", distinct))
    return amounts.take(pc.index_in(cells, distinct))
