"""Handing lines to a UDF: as one list if they are few, and else a vector at a time, to a spill."""

from dataclasses import replace

from duckhui.plan.context import PlanContext
from duckhui.plan.items import Items
from duckhui.plan.steps import Sql, Step, load, sql
from duckhui.runtime.budget import lines_that_fit

# A list is copied several times on its way. The spill is slower, but takes half the memory for a line.
LONGEST_LIST = 10_000_000
_TEXT_BYTES_PER_LINE = 80  # of a basket's key, which take as much room as a whole line


def _spill(context: PlanContext, line_count: str, weight: str) -> Sql:
    most = min(lines_that_fit(context.binder.settings.memory_bytes), LONGEST_LIST)
    return context.load("hand_over.spill", line_count=line_count, weight=weight, most_lines=most)


def with_spill(context: PlanContext) -> PlanContext:
    """For lines that go with their baskets' own keys. They then carry the column `spill`."""
    spill = _spill(context, "source_lines", f"source_lines + key_bytes // {_TEXT_BYTES_PER_LINE}")
    return replace(
        context, scale=Step("scale", sql("SELECT *, ", spill, " FROM (", context.scale.sql, ")"))
    )


def keyed_lines(lines: Step, basket: str, item: str, sums: str) -> Step:
    """Of a context `with_spill`."""
    fields = f"basket: {basket}, item: {item}, units: units"
    slots = {"fields": fields, "basket": basket, "sums": sums, "lines_first": ""}
    return Step("handed", load("hand_over.lines", with_spill=lines, **slots))


def numbered_lines(context: PlanContext, items: Items | Step, buyers: Step | None = None) -> Step:
    """Of numbered baskets, with numbered `items` or else with the source's own."""
    if isinstance(items, Items):
        line_count = sql("(SELECT sum(line_count)::BIGINT FROM ", items.items, ")")
        lines, item = sql(items.numbered_lines), "item_id"
    else:
        line_count = sql("(SELECT source_lines FROM ", context.scale, ")")
        lines, item = sql(items), "item"
    fields = f"basket: basket_id, item: {item}, units: units" + ", buyer: buyer" * bool(buyers)
    if buyers:
        lines = sql(lines, " JOIN ", buyers, " USING (basket_id)")
    spill = _spill(context, "line_count", "line_count")
    opened = context.step("hand_over.opened", spill=spill, line_count=line_count)
    has_many_scopes = context.groups or context.request.slide
    handed = load(
        "hand_over.lines",
        with_spill=sql("(SELECT *, (FROM ", opened, ") AS spill FROM ", lines, ")"),
        fields=fields,
        basket="basket_id",
        sums="",
        lines_first=load("hand_over.lines_first") if has_many_scopes else "",
    )
    return Step("handed", handed)
