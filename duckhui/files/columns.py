"""Giving each column of text the type that its use and its values call for."""

from duckhui.files import dates, numbers
from duckhui.files.cells import Cells, Converted
from duckhui.files.options import ReadOptions
from duckhui.plan.input.cells import Use, id_facts, id_type


def conversions(
    texts: dict[str, Cells],
    uses: dict[str, Use],
    options: ReadOptions,
    likely: str | None,
    from_workbook: bool,
    exact_names: bool,
) -> dict[str, Converted]:
    """Of the columns that need one. `likely` is the decimal mark that the file's format suggests."""
    columns = {}
    marks = {
        name: numbers.marks_that_fit(cells)
        for name, cells in texts.items()
        if uses[name] in (Use.NUMBER, Use.OPERAND, Use.ANY)
    }
    marks = {name: fit for name, fit in marks.items() if _are_numbers(texts[name], uses[name], fit)}
    # A column that can have only one decimal mark settles it for the others.
    certain = {mark for fitting in marks.values() if len(fitting) == 1 for mark in fitting}
    for name, cells in texts.items():
        if name in marks:
            if from_workbook and marks[name] == {","} and not options.decimal:
                numbers.refuse_lone_dots(cells)
            mark = _likely_mark(cells, certain, likely)
            columns[name] = numbers.read_numbers(cells, marks[name], options.decimal, mark)
        elif (times := _read_times(cells, uses[name], options)) is not None:
            columns[name] = times
        elif not exact_names or uses[name] == Use.TIME:
            type_ = id_type(name, uses[name], cells.summary(id_facts("text")))
            columns[name] = cells.convert(f"text::{type_}" if cells.example("true") else "text")
    return columns


def _are_numbers(cells: Cells, use: Use, marks: set[str]) -> bool:
    if use == Use.ANY:
        return bool(marks and cells.example("true") and not numbers.looks_like_ids(cells))
    return use == Use.NUMBER or bool(marks) or not dates.look_like_times(cells)


def _read_times(cells: Cells, use: Use, options: ReadOptions) -> Converted | None:
    if use == Use.NAME:
        return None
    if not cells.example("true"):
        return cells.convert("NULL::DATE") if use == Use.TIME else None
    if use == Use.TIME and not cells.example(r"NOT regexp_full_match(value, '\d{1,7}|\d{9,}')"):
        return None  # They count something, such as seconds.
    if use in (Use.OPERAND, Use.NAME_OR_TIME) and dates.are_times_of_day(cells):
        return dates.read_times_of_day(cells)
    return dates.read_dates(cells, options.date_order, required=use in (Use.TIME, Use.OPERAND))


def _likely_mark(cells: Cells, certain: set[str], suggested: str | None) -> str | None:
    if len(certain) == 1:
        return next(iter(certain))
    # Commas between fields suggest a decimal point, but say nothing about a quoted "1,250".
    return None if cells.example("contains(value, ',')") else suggested
