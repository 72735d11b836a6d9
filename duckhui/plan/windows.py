"""Sliding windows as scopes, by time or by a count of baskets."""

from duckhui.errors import DataError, OptionError
from duckhui.plan import csv, source
from duckhui.plan.binder import is_number, is_time
from duckhui.plan.calendar import Calendar, read_interval
from duckhui.plan.pipeline import literal
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import add_basket_sums, add_baskets, add_scopes
from duckhui.request import Request

MOST_WINDOWS = 100_000
# Fewer windows are absurd too if a stray date, such as 1900, makes decades of them empty.
_MOST_WINDOWS_ACROSS_A_GAP, _GAP_YEARS = 10_000, 20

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


def calendar_of(sales: Sales) -> Calendar:
    return Calendar(read_interval("slide", sales.request.slide), sales.types["ts"], sales.zone)


def same_period(sales: Sales, left: str, right: str) -> str:
    """Groups share windows of time, but each counts its own baskets."""
    return sales.same_group(left, right) if isinstance(sales.request.slide, int) else ""


def add_window_scopes(sales: Sales) -> None:
    """_hui_windows: every window. _hui_scopes: those with baskets, for each group."""
    check_ts(sales)
    add_dated(sales)
    if isinstance(sales.request.slide, int):
        add_count_parts(sales)
    else:
        add_baskets(sales, slotted(sales), "slot")
        times = ", min(ts) AS first_ts, max(ts) AS last_ts"
        sales.pipeline.add("windows/parts", stored=True, more=times)
    add_scopes_of_parts(sales)


def add_dated(sales: Sales, more_sums: str = "") -> None:
    """_hui_dated: the basket sums, with each basket's time if there is a ts."""
    if not sales.request.ts:
        add_basket_sums(sales, more_sums)
        sales.pipeline.add_query("dated", "FROM _hui_basket_sums")
        return
    add_basket_sums(sales, ", min(ts) AS ts" + more_sums)
    sales.pipeline.add(
        "windows/dated",
        ts=literal(f"ts ({sales.request.ts})"),
        refuse_nulls=str(sales.request.nulls == "error").lower(),
    )


def slotted(sales: Sales) -> str:
    """_hui_dated, with the number of each basket's partition of time."""
    return f"(SELECT *, {calendar_of(sales).slot('ts')} AS slot FROM _hui_dated)"


def add_scopes_of_parts(sales: Sales, period: str = "_hui_parts") -> None:
    """Windows by time cover the slots and times of `period`."""
    span = span_of(sales.request)
    if isinstance(sales.request.slide, int):
        _add_count_windows(sales, sales.request.slide, span)
    else:
        _add_time_windows(sales, span, period)
    sales.pipeline.add(
        "windows/extents",
        span=span,
        partition_in_period=same_period(sales, "partition", "period"),
        extent_in_frame=same_period(sales, "extent", "frame"),
    )
    add_scopes(sales)


def check_ts(sales: Sales) -> None:
    request, type_ = sales.request, sales.types.get("ts")
    if type_ and not is_time(type_) and not (is_number(type_) and isinstance(request.slide, int)):
        cure = csv.CURE if source.is_csv(request.source) else "convert it, such as with strptime"
        raise DataError(
            f"ts ({request.ts}) must be a date or a timestamp, but it is {type_}: {cure}."
        )


def add_count_parts(sales: Sales, more_sums: str = "") -> None:
    order = ["ts"] * bool(sales.request.ts)
    if source.comes_from_csv(sales.request.source) and sales.types["basket"] == "VARCHAR":
        order.append("TRY_CAST(basket AS DOUBLE)")  # Text only because one id, such as 007, is.
    within = f"PARTITION BY {', '.join(sales.groups)}" if sales.groups else ""
    keys = ", ".join(f"{key} ASC NULLS LAST" for key in (*order, "basket"))
    slot = f"(row_number() OVER ({within} ORDER BY {keys}) - 1) // {sales.request.slide}"
    add_baskets(sales, f"(SELECT *, {slot} AS slot FROM _hui_dated)", "slot")
    sales.pipeline.add("windows/parts", stored=True, more=more_sums)


def _add_count_windows(sales: Sales, slide: int, span: int) -> None:
    pipeline = sales.pipeline
    groups = pipeline.shared_slots["groups"]
    pipeline.add(
        "windows/period",
        stored=True,
        period_groups=groups,
        parts="_hui_parts",
        span=span,
        more="",
        too_many=f"last_window >= {MOST_WINDOWS}",
        between="''",
        or_filter="''",
    )
    pipeline.add(
        "windows/windows",
        stored=True,
        period_groups=groups,
        start=f"window_slot * {slide} + 1",
        stop=f"(window_slot + {span}) * {slide} + 1",
        complete="window_end <= period_baskets + 1",
    )


def _add_time_windows(sales: Sales, span: int, parts: str) -> None:
    pipeline, calendar = sales.pipeline, calendar_of(sales)
    stray = f"{pipeline.render('windows/gap')} > {_GAP_YEARS}"
    pipeline.add(
        "windows/period",
        stored=True,
        period_groups="",
        parts=parts,
        span=span,
        more=", min(first_ts) AS first_ts, max(last_ts) AS last_ts",
        too_many=f"last_window - first_window >= CASE WHEN {stray} "
        f"THEN {_MOST_WINDOWS_ACROSS_A_GAP} ELSE {MOST_WINDOWS} END",
        between="', from ', first_ts, ' to ', last_ts",
        or_filter="', or filter out any stray date'",
    )
    first, last, start, end = map(
        calendar.wall_clock, ("first_ts", "last_ts", "window_start", "window_end")
    )
    reaches_end = "last_ts >= window_end"
    if calendar.slides_by_days:
        reaches_end = f"{last}::DATE >= ({end} - INTERVAL 1 MICROSECOND)::DATE"
    pipeline.add(
        "windows/windows",
        stored=True,
        period_groups="",
        start=calendar.start("window_slot"),
        stop=calendar.start(f"window_slot + {span}"),
        complete=f"{first}::DATE <= {start}::DATE AND {reaches_end}",
    )
