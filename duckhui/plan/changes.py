"""The plan for hui_changes."""

from duckhui.plan import chance, ranking
from duckhui.plan.context import PlanContext
from duckhui.plan.items import number_items
from duckhui.plan.mine import RESULT_COLUMNS, find
from duckhui.plan.scopes.baskets import ascending
from duckhui.plan.scopes.windows import WINDOW_COLUMNS, window_scopes
from duckhui.plan.search import within_max_results
from duckhui.plan.steps import Sql, load, step


def change_columns(context: PlanContext) -> set[str]:
    supports = ["previous_support"] * is_by_support(context)
    return {"status", "previous_utility", "previous_share", *supports}


def is_by_support(context: PlanContext) -> bool:
    """Then a change shows its supports, and rises or falls with them."""
    return context.request.measure == "support"


def plan_changes(context: PlanContext) -> str:
    context.check_group_names(
        RESULT_COLUMNS | WINDOW_COLUMNS | change_columns(context) | ranking.added_names(context)
    )
    baskets, windows, scopes = window_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    results = step("changes.window_results", *scopes, find(context, scopes, items))
    compared = context.step(
        "changes.compared", *scopes, results, windows, in_window=context.same_period
    )
    unlisted = step("changes.unlisted", compared)
    lines = items.numbered_lines
    if not context.request.wants_bundles:
        lines = lines.where(load("counting.is_in_sets", sets=unlisted))
    counted = items._replace(numbered_lines=lines), unlisted, "units, support"
    totals = chance.measure(context, scopes.scopes, *counted, is_visited="true")
    changes = step("changes.changes", compared, totals=totals.materialized_if(True))
    if context.request.wants_bundles:
        changes = chance.weigh(context, scopes.scopes, items, changes)
    return context.finish(
        "changes.result",
        *(windows, items.dictionary),
        changes=changes,
        measures=measures(context),
        trend=_own_trend(context),
        trend_name=trend_name(context),
        within_max_results=within_max_results(context, compared),
        order=f"{ascending(*context.groups, 'window_slot')}, {ranking.best_first(context)}",
    )


def measures(context: PlanContext) -> Sql:
    return context.load(
        "changes.measures",
        trend=_own_trend(context),
        supports=", support, previous_support" * is_by_support(context),
        added=ranking.added_columns(context),
    )


def _own_trend(context: PlanContext) -> Sql:
    amount = "support" if is_by_support(context) else "units"
    return trend(amount, f"previous_{amount}")


def trend(now: str, before: str, *, are_whole: bool = True) -> Sql:
    """By more than 5%. Doubles get a hair more, so that 1.05 after 1.00 is steady."""
    margin = f"abs({before}) " + ("// 20" if are_whole else "* 5.000000000001e-2")
    return load("changes.trend", now=now, before=before, margin=margin)


def trend_name(context: PlanContext) -> str:
    is_taken = "trend" in map(str.casefold, context.groups.values())
    return "utility_trend" if is_taken else "trend"
