"""Numbers as people write them: `$1,234.50`, `1.234,5`, `(12)`, `3-`."""

from duckhui.errors import DataError
from duckhui.files.cells import Cells, Converted
from duckhui.files.options import how_to_set

_CURRENCY = r"[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr)\b"
_BARE = rf"trim(regexp_replace(replace(value, chr(8722), '-'), '{_CURRENCY}', ''))"
_NEGATIVE = rf"regexp_matches({_BARE}, '^-|-$|^\(.*\)$')"
_DIGITS = rf"regexp_replace({_BARE}, '^\( *(.*?) *\)$|^[-+] *(.*)$|^(.*?) *-$', '\1\2\3')"
_OTHER_MARK = {".": ",", ",": "."}


def _fits(mark: str) -> str:
    """A condition: the value is a number with this decimal mark."""
    grouped = rf"[1-9]\d{{0,2}}(,\d\d)*([{_OTHER_MARK[mark]} ''\x{{2019}}]\d{{3}})+"
    if mark == ",":
        grouped = grouped.replace(r"(,\d\d)*", "")  # 12,34,567 is Indian, and so has a point.
    number = rf"((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    return f"regexp_full_match({_DIGITS}, '{number}')"


def marks_that_fit(cells: Cells) -> set[str]:
    return {mark for mark in _OTHER_MARK if cells.example(f"NOT {_fits(mark)}") is None}


def looks_like_ids(cells: Cells) -> bool:
    """Would reading these as numbers lose something: a leading zero, or 1.10 beside 1.1?"""
    if cells.example(r"regexp_matches(value, '^0\d|^\d+[eE]\d+$|^\d{16,}$|^\+|^[\d ]+ \d+$')"):
        return True
    dotted = "FILTER (regexp_full_match(value, '\\d+\\.\\d+'))"
    return bool(
        cells.summary(
            f"count(DISTINCT value) {dotted} > count(DISTINCT rtrim(value, '0')) {dotted}"
        )
    )


def read_numbers(
    cells: Cells, fitting: set[str], given: str | None, likely: str | None
) -> Converted:
    """`given` is the user's decimal mark, and `likely` what the rest of the file suggests."""
    marks = fitting & {given} if given else fitting
    if not marks:
        _refuse(cells, given or likely)
    if (
        len(marks) > 1
        and likely is None
        and (doubtful := cells.example("regexp_matches(value, '[.,]')"))
    ):
        raise DataError(
            f"In column {cells.name!r}, the mark in {doubtful} could set off decimals or thousands: "
            f"name the decimal mark with {how_to_set('decimal', '.', ',')}."
        )
    currencies = cells.summary(f"list(DISTINCT nullif(regexp_extract(value, '{_CURRENCY}'), ''))")
    if len(signs := sorted(filter(None, currencies or []))) > 1:
        raise DataError(
            f"Column {cells.name!r} mixes currencies ({', '.join(signs)}): convert to one."
        )
    mark = likely if likely in marks else min(marks)
    plain = rf"replace(regexp_replace({_DIGITS}, '[^\deE+{mark}-]', '', 'g'), ',', '.')"
    whole = cells.example(rf"NOT regexp_full_match({plain}, '\d{{1,18}}')") is None
    return cells.convert(f"{plain}::{'BIGINT' if whole else 'DOUBLE'} * if({_NEGATIVE}, -1, 1)")


def refuse_lone_dots(cells: Cells) -> None:
    """Among a workbook's texts such as 2,5, the cell 1.234 may be a true number or a thousand."""
    if doubtful := cells.example(r"regexp_full_match(value, '-?\d+\.\d+')"):
        raise DataError(
            f"Column {cells.name!r} has decimal commas and also {doubtful}: make its cells numbers "
            f"or, if that dot sets off thousands, use {how_to_set('decimal', ',')}."
        )


def _refuse(cells: Cells, mark: str | None) -> None:
    if word := cells.example(f"NOT {_fits('.')} AND NOT {_fits(',')}"):
        raise DataError(
            f"Column {cells.name!r} must hold numbers, but it has {word!r}: correct that."
        )
    point, comma = cells.example(f"NOT {_fits(',')}"), cells.example(f"NOT {_fits('.')}")
    if point and comma:
        raise DataError(
            f"Column {cells.name!r} mixes decimal marks, as in {point} and {comma}: use one."
        )
    raise DataError(
        f"Column {cells.name!r} has {point or comma}, whose decimal mark is not {mark!r}."
    )
