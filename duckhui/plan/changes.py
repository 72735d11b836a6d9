"""The plan for hui_changes."""

from duckhui.plan import chance, counting
from duckhui.plan.context import PlanContext
from duckhui.plan.items import number_items
from duckhui.plan.mine import RESULT_COLUMNS, find
from duckhui.plan.scopes.baskets import ascending
from duckhui.plan.scopes.windows import WINDOW_COLUMNS, window_scopes
from duckhui.plan.search import within_max_results
from duckhui.plan.steps import Sql, step

CHANGE_COLUMNS = {"status", "previous_utility", "previous_share"}


def plan_changes(context: PlanContext) -> str:
    context.check_group_names(
        RESULT_COLUMNS | WINDOW_COLUMNS | CHANGE_COLUMNS | chance.window_column_names(context)
    )
    baskets, windows, scopes = window_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    results = step("changes.window_results", *scopes, find(context, scopes, items))
    compared = context.step(
        "changes.compared", *scopes, results, windows, in_window=context.same_period
    )
    unlisted = counting.candidates_of(step("changes.unlisted", compared), scopes.scope_parts)
    basket_items = counting.basket_items(items.numbered_lines, unlisted.sets)
    totals = counting.totals(context, basket_items, unlisted).materialized_if(True)
    changes = step("changes.changes", compared, totals)
    if context.request.wants_bundles:
        changes = chance.weigh(context, scopes.scopes, items, changes)
    return context.finish(
        "changes.result",
        *(windows, items.dictionary),
        changes=changes,
        measures=measures(context),
        within_max_results=within_max_results(context, compared),
        order=ascending(*context.groups, "window_slot"),
    )


def measures(context: PlanContext) -> Sql:
    return context.load("changes.measures", beyond_chance=chance.window_columns(context))
