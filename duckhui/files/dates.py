"""Dates as people write them: `12/1/2010 8:26`, `31 Jan 2024`, `2024-05-01 10:00:00 -0400`."""

from duckhui.errors import DataError
from duckhui.files.cells import Cells, Converted
from duckhui.files.options import how_to_set
from duckhui.plan.input.cells import TIME_OF_DAY

# Every spelling becomes 'a b c time', with spaces between the parts of the date.
_SPACED = r"""trim(regexp_replace(
    regexp_replace(value, '^([[:alnum:]]+)[-./, ]+([[:alnum:]]+)[-./, ]+(\d+)(?:[T, ]+|$)', '\1 \2 \3 '),
    ' ?(Z|UTC)$', '+00'))"""
_ZONED = r"regexp_matches(value, ':\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$')"
_CLOCKS = ["", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p"]
_PLAIN_DAYS = ["%Y %m %d", "%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y%m%d"]
_ORDERED_DAYS = {
    "dmy": ["%d %m %y", "%d %m %Y"],
    "mdy": ["%m %d %y", "%m %d %Y"],
    "ymd": ["%y %m %d"],
}
_OPEN = r"regexp_matches(value, '^\d\d?[-./ ]+\d\d?[-./ ]')"  # The order of its parts is not plain.


def _parsed(order: str, zoned: bool) -> str:
    def attempt(days: list[str]) -> str:
        zones = [" %z", "%z"] if zoned else [""]
        formats = [day + clock + zone for day in days for clock in _CLOCKS for zone in zones]
        return f"try_strptime({_SPACED}, {formats})"

    return f"CASE WHEN {_OPEN} THEN {attempt(_ORDERED_DAYS[order])} ELSE {attempt(_PLAIN_DAYS)} END"


def _look_like_dates(cells: Cells) -> bool:
    return not cells.example(r"NOT regexp_matches(value, '^\w+[-./, ]+\w+[-./, ]+\d{2}')")


def are_times_of_day(cells: Cells) -> bool:
    return not cells.example(f"NOT regexp_full_match(value, '(?i){TIME_OF_DAY}( [AP]M)?')")


def look_like_times(cells: Cells) -> bool:
    return _look_like_dates(cells) or are_times_of_day(cells)


def read_times_of_day(cells: Cells) -> Converted:
    return cells.convert(f"strptime(value, {[clock.strip() for clock in _CLOCKS[1:]]})::TIME")


def read_dates(cells: Cells, given_order: str | None, required: bool) -> Converted | None:
    """None if these are not dates and need not be."""
    if not required and not _look_like_dates(cells):
        return None
    zoned = cells.example(_ZONED) is not None
    orders = [given_order] if given_order else list(_ORDERED_DAYS)
    doubtful = cells.example(_OPEN)
    if doubtful is None or (not given_order and "." in doubtful.split()[0]):
        orders = orders[:1]  # Dates with dots put the day first, wherever they are used.
    misfits = {order: cells.example(f"{_parsed(order, zoned)} IS NULL") for order in orders}
    fitting = [order for order in orders if misfits[order] is None]
    if len(fitting) > 1:
        raise DataError(
            f"In column {cells.name!r}, dates such as {doubtful} can be read in more than one order: "
            f"name it with {how_to_set('date_order', *fitting)}."
        )
    if not fitting:
        if not required:
            return None
        neither = " AND ".join(f"{_parsed(order, zoned)} IS NULL" for order in orders)
        found = cells.example(neither) or f"{misfits['dmy']} and {misfits['mdy']}"
        raise DataError(
            f"Column {cells.name!r} must hold dates written in one way, but it has {found!r}: "
            "write them as 2024-01-31."
        )
    has_clock = cells.example("contains(value, ':')")
    return cells.convert(f"({_parsed(fitting[0], zoned)}){'' if has_clock else '::DATE'}")
