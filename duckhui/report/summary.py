"""A report's plain sentences: on the sales, their windows and what was found."""

import datetime
from collections.abc import Iterator
from typing import Any

from duckhui.report import tables
from duckhui.report.content import Content, Group, Window
from duckhui.report.tables import Record, number
from duckhui.report.wording import worded

_STATUSES = ("new", "rising", "steady", "falling", "dropped")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _day(moment: Any) -> str:
    if not isinstance(moment, datetime.date):  # DuckDB has years that Python lacks.
        return str(moment)
    return f"{moment.day} {moment:%b} {moment.year}"


def _days(first: Any, last: Any) -> str:
    return " to ".join(dict.fromkeys([_day(first), _day(last)]))


def window_name(window: Window) -> str:
    start, end = window.start, window.end
    if isinstance(start, int):
        return f"baskets {start:,} to {end - 1:,}"
    if not isinstance(start, datetime.date) or not isinstance(end, datetime.date):
        return _days(start, end)
    if isinstance(start, datetime.datetime) and isinstance(end, datetime.datetime):
        clock = "%H:%M:%S" if start.second or end.second else "%H:%M"
        if start.time() != datetime.time() or end.time() != datetime.time():
            return f"{_day(start)} {start:{clock}} to {_day(end)} {end:{clock}}"
    return _days(start, end - datetime.timedelta(days=1))


def group_name(group: Group) -> str:
    pairs = group.keys.items()
    return ", ".join(f"{tables.visible(key)}: {tables.group_name(value)}" for key, value in pairs)


def facts(content: Content) -> Iterator[tuple[str, str]]:
    """The figures at the head of the page, each after its caption."""
    sales, found = content.sales, content.found
    if sales.period:
        yield f"Period, by {sales.period.column}", _days(sales.period.first, sales.period.last)
    yield "Baskets", f"{sales.baskets:,}"
    if sales.has_amounts:
        yield f"Total {sales.amount.amount}", number("utility", sales.total)
    if sales.slide:
        yield "Windows", f"{max((len(group.windows) for group in content.groups), default=0):,}"
    else:
        yield (
            "Listed" if found.is_cut else "Found",
            "Top " * found.is_cut + counted(found.rows, content.kind.row),
        )


def findings(content: Content, first: Record | None) -> Iterator[str]:
    """`first` is the row that the page starts with."""
    sales, found, groups = content.sales, content.found, content.groups
    amount, noun = sales.amount.amount, content.kind.row
    if not found.rows:
        yield found.why_none or f"No {noun} meets the settings at the foot of this page."
        return
    if sales.slide:
        unit = " baskets" * isinstance(sales.slide, int)
        yield f"A window spans {sales.width}{unit}, and the next starts {sales.slide}{unit} later."
    if content.command == "contrast":
        *outer, segment = groups[0].keys
        within = f" of the same {' and '.join(outer)}" * bool(outer)
        yield (
            f"The sales fall into {counted(len(groups), 'segment')} by {segment}. Each is compared "
            f"with the others{within}, and {found.groups:,} differed."
        )
    elif groups[0].keys:
        yield (
            f"The sales fall into {counted(len(groups), 'group')} by {' and '.join(groups[0].keys)}, "
            f"shown from the largest. Each is judged alone, and {found.groups:,} had {noun}s."
        )
    if first and first.get("status") != "dropped":
        yield _of_first(content, first)
    if found.statuses:
        counts = (
            f"{found.statuses[each]:,} {each}" for each in _STATUSES if each in found.statuses
        )
        where = "Over all groups, the newest" if groups[0].keys else "The newest"
        is_complete = all(group.lead and group.lead.complete for group in groups)
        rows = counted(sum(found.statuses.values()), noun)
        yield f"{where}{' complete' * is_complete} window has {rows}: {', '.join(counts)}."
    if not sales.has_amounts:
        return
    if content.command == "recommend":
        yield "A cart to which no rule applies has no row."
    elif not found.sums:
        yield f"Rows can share sales, so their {amount} must not be added up."
    elif found.rows > 1:
        utility, excess = (number(*pair) for pair in found.sums.items())
        part = (
            f", or {found.sums['utility'] / sales.total:.1%} of the total"
            if sales.total > 0
            else ""
        )
        baseline = "the rates elsewhere" if content.command == "contrast" else "chance"
        yield (
            f"No sale is in two {noun}s. Their {amount} together: {utility}{part}. "
            f"Of that, {excess} is beyond {baseline}."
        )


def _of_first(content: Content, record: Record) -> str:
    group = next(group for group in content.groups if group.lead_rows.records)
    where = ", ".join(filter(None, [group_name(group), group.lead and window_name(group.lead)]))
    row = {column: tables.cell(column, record) for column in record}
    sentence = worded(content.kind.first, content.sales.amount, row=row)
    return f"For “{where}”, {sentence}" if where else sentence


def of_window(content: Content, group: Group, window: Window) -> str:
    """Empty, unless its figures could mislead."""
    if not window.complete:
        return "The data covers only a part of this window, so its figures do not compare."
    if content.command != "changes":
        return ""
    if window == group.windows[0]:
        return "There is no earlier window to compare with, so every row is new."
    if window == group.windows[1] and not group.windows[0].complete:
        return "The window before is partial, so the rises from it are overstated."
    return ""
