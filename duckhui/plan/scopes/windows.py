"""Sliding windows as scopes, by time or by a count of baskets."""

from functools import partial

from duckhui.engine.quoting import literal
from duckhui.errors import DataError, OptionError
from duckhui.plan.binder import is_number, is_time
from duckhui.plan.context import PlanContext
from duckhui.plan.input import csv, source
from duckhui.plan.scopes.baskets import Scopes, ascending, basket_sums, number_baskets, scopes_of
from duckhui.plan.scopes.calendar import Calendar, read_interval
from duckhui.plan.steps import Keep, Part, Step, load, sql, unkept
from duckhui.request import Request

MOST_WINDOWS = 100_000
# Fewer windows are absurd too if a stray date, such as 1900, makes decades of them empty.
_MOST_ACROSS_A_GAP, _GAP_YEARS = 10_000, 20

WINDOW_COLUMNS = {"window_start", "window_end", "complete"}


def span_of(request: Request) -> int:
    """The number of partitions in a window."""
    slide, width = request.slide, request.width
    if isinstance(slide, int) and isinstance(width, int):
        span, rest = divmod(width, slide)
    else:
        step, whole = read_interval("slide", slide), read_interval("width", width)
        span, rest = divmod(whole.length, step.length)
        rest = rest or bool(step.months) != bool(whole.months)
    if rest:
        raise OptionError(f"width ({width}) must be a whole multiple of slide ({slide}).")
    return span


def calendar_of(context: PlanContext) -> Calendar:
    slide = read_interval("slide", context.request.slide)
    return Calendar(slide, context.types["ts"], context.zone)


def check_ts(context: PlanContext) -> None:
    request, type_ = context.request, context.types.get("ts")
    if type_ and not is_time(type_) and not (is_number(type_) and isinstance(request.slide, int)):
        cure = csv.CURE if source.is_csv(request.source) else "convert it, such as with strptime"
        raise DataError(
            f"ts ({request.ts}) must be a date or a timestamp, but it is {type_}: {cure}."
        )


def window_scopes(context: PlanContext) -> tuple[Step, Step, Scopes]:
    """The numbered baskets, every window, and the scopes: each group's windows that have baskets."""
    check_ts(context)
    baskets = number_baskets(context, slotted(context, timed_sums(context)), "slot")
    times = "" if context.counts_baskets else ", min(ts) AS first_ts, max(ts) AS last_ts"
    parts = context.step("windows.parts", baskets, more=times)
    return baskets, *windows_of_parts(context, parts, parts)


def timed_sums(context: PlanContext, more: str = "") -> Step:
    """The basket sums, with each basket's time if there is a ts."""
    return basket_sums(context, ", min(ts) AS ts" * bool(context.request.ts) + more)


def slotted(context: PlanContext, sums: Step) -> Step:
    """Those sums, with the number of each basket's partition."""
    request = context.request
    if request.ts:
        name, refuse = literal(f"ts ({request.ts})"), request.nulls == "error"
        sums = context.step("windows.dated", basket_sums=sums, ts=name, refuse_nulls=refuse)
    if not context.counts_baskets:
        return context.step("windows.slotted", dated=sums, slot=calendar_of(context).slot("ts"))
    order = ["ts"] * bool(request.ts)
    if source.comes_from_csv(request.source) and context.types["basket"] == "VARCHAR":
        order.append("TRY_CAST(basket AS DOUBLE)")  # Text only because one id, such as 007, is.
    place = f"row_number() OVER ({context.each_group} ORDER BY {ascending(*order, 'basket')})"
    return context.step("windows.slotted", dated=sums, slot=f"({place} - 1) // {request.slide}")


def windows_of_parts(
    context: PlanContext, parts: Step, period_parts: Part, keep: Keep = unkept
) -> tuple[Step, Scopes]:
    """Every window over the slots and times of `period_parts`, and the scopes of `parts`."""
    span, slide = span_of(context.request), context.request.slide
    groups = context.groups_of() * context.counts_baskets
    period_of = partial(context.step, "windows.period", parts=period_parts, by=groups, span=span)
    if context.counts_baskets:
        period = period_of(more="", most_windows=MOST_WINDOWS, cure="': use a longer slide.'")
        start, stop = f"window_slot * {slide} + 1", f"(window_slot + {span}) * {slide} + 1"
        complete = "window_end <= period_baskets + 1"
    else:
        calendar, gap = calendar_of(context), load("windows.longest_gap", parts)
        period = period_of(
            more=", min(first_ts) AS first_ts, max(last_ts) AS last_ts",
            most_windows=sql("if(", gap, f" > {_GAP_YEARS}, {_MOST_ACROSS_A_GAP}, {MOST_WINDOWS})"),
            cure="', from ', first_ts, ' to ', last_ts, ': use a longer slide, or filter out any stray date.'",
        )
        start, stop = calendar.start("window_slot"), calendar.start(f"window_slot + {span}")
        complete = _is_complete(calendar)
    bounds = {"start": start, "stop": stop, "complete": complete}
    windows = keep(context.step("windows.windows", period, by=groups, **bounds))
    extents = context.step("windows.extents", period, windows, parts=parts, span=span)
    return windows, scopes_of(context, extents, parts, keep)


def _is_complete(calendar: Calendar) -> str:
    first, last = map(calendar.wall_clock, ("first_ts", "last_ts"))
    start, end = map(calendar.wall_clock, ("window_start", "window_end"))
    reaches_end = "last_ts >= window_end"
    if calendar.slides_by_days:
        reaches_end = f"{last}::DATE >= ({end} - INTERVAL 1 MICROSECOND)::DATE"
    return f"{first}::DATE <= {start}::DATE AND {reaches_end}"
