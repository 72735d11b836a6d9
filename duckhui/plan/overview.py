"""The plans that describe the sales behind a result, read as they were for that result."""

from duckhui.plan.binder import Binder, is_time
from duckhui.plan.input.reading import read_source
from duckhui.plan.scopes.baskets import ascending
from duckhui.plan.scopes.windows import timed_sums, window_scopes
from duckhui.plan.steps import render
from duckhui.request import Request


def plan_overview(request: Request, binder: Binder) -> str:
    """A row for each group, with its baskets, total and any windows. Groups stay `group_1`..."""
    context = read_source(request, binder)
    if request.slide is None:
        baskets, windows = timed_sums(context).materialized_if(True), None
    else:
        baskets, windows, _ = window_scopes(context)
    sums = context.step(
        "overview.group_sums",
        baskets=baskets,
        ts="ts" if is_time(context.types.get("ts", "")) else "NULL::DATE",
        order=", ".join(["net DESC", *map(ascending, context.groups)]),
    )
    if windows:
        by = context.groups_of() * context.counts_baskets
        frames = context.step("overview.frames", windows=windows, by=by)
        sums = context.step(
            "overview.with_frames", sums, frames, counts_baskets=context.counts_baskets
        )
    return render(context.load("overview.result", group_sums=sums, baskets=baskets))


def plan_aliases(request: Request, binder: Binder) -> str:
    return render(read_source(request, binder, copy_rows=False).load("overview.aliases"))
