"""The plans for hui_mine and hui_windows."""

from duckhui.plan import chance, hand_over, ranking, search, thui
from duckhui.plan.context import PlanContext
from duckhui.plan.input.reading import with_decimals_by_type
from duckhui.plan.items import Items, may_drop_items, number_items, numbered_by
from duckhui.plan.scopes.baskets import Scopes, whole_scopes
from duckhui.plan.scopes.windows import WINDOW_COLUMNS, window_scopes
from duckhui.plan.steps import Part, Step, sql

RESULT_COLUMNS = {"itemset", "utility", "support", "share", "labels"}


def plan_mine(context: PlanContext) -> str:
    context.check_group_names(RESULT_COLUMNS | ranking.added_names(context))
    if not search.takes_basket_keys(context):
        return _mine_scopes(context, *whole_scopes(context))
    context = with_decimals_by_type(context)
    context = hand_over.with_spill(context)
    if search.takes_item_keys(context):
        return _mine(context, None, context.lines)
    items = numbered_by(context, context.step("search.all_items"), context.lines)
    return _mine(context, None, items)


def plan_windows(context: PlanContext) -> str:
    context.check_group_names(RESULT_COLUMNS | WINDOW_COLUMNS | ranking.added_names(context))
    baskets, _, scopes = window_scopes(context)
    return _mine_scopes(context, baskets, scopes)


def find(context: PlanContext, scopes: Scopes, items: Items) -> Step:
    """Each scope's itemsets, by the request's algorithm: scope, items as numbers, units, support."""
    if context.request.algorithm in thui.ALGORITHMS:
        return thui.find(context, scopes, items)
    if context.request.wants_bundles:
        return chance.bundles(context, scopes.scopes, items)
    return search.answer("found", search.call(context, scopes.scopes, items))


def _mine_scopes(context: PlanContext, baskets: Step, scopes: Scopes) -> str:
    is_plain = (
        context.request.algorithm not in thui.ALGORITHMS and not context.request.wants_bundles
    )
    if search.takes_item_keys(context) and is_plain and not may_drop_items(context):
        lines = context.step("search.basket_lines", baskets).materialized_if(False)
        return _mine(context, scopes.scopes, lines)
    items = number_items(context, baskets, scopes.scopes)
    if not is_plain:
        return result(context, find(context, scopes, items), scopes.scopes, items.dictionary)
    return _mine(context, scopes.scopes, items)


def _mine(context: PlanContext, scopes: Step | None, items: Items | Step) -> str:
    decode = search.can_decode(context)
    call = search.call(context, scopes, items, decode=decode).materialized_if(False)
    found = search.answer("found", call, ", * EXCLUDE (answer)" * (not scopes))
    dictionary = items.dictionary if isinstance(items, Items) and not decode else None
    return result(context, found, scopes, dictionary)


def result(context: PlanContext, found: Step, scopes: Step | None, dictionary: Step | None) -> str:
    """Without `scopes` or a `dictionary`, `found` has the total and scale, or the items, itself."""
    request, rows = context.request, sql(found)
    if scopes and (context.groups or request.slide):
        rows = sql(found, " JOIN ", scopes, " USING (scope) CROSS JOIN ", context.scale)
    elif scopes:  # A join counts, with a million results.
        total = sql("(SELECT any_value(total) AS total FROM ", scopes, ")")
        rows = sql(found, " CROSS JOIN ", total, " CROSS JOIN ", context.scale)
    ending: Part = f"ORDER BY scope ASC, {ranking.best_first(context)}" if request.top_k else ""
    if request.wants_bundles:
        ending = "ORDER BY scope ASC, place ASC"
    if request.algorithm in thui.ALGORITHMS:
        ending = sql("WHERE ", search.within_max_results(context, found))
    return context.finish(
        "search.result",
        window="window_start, window_end, complete," * bool(request.slide),
        itemset="list_transform(items, lambda id: item_values[id])" if dictionary else "items",
        found=context.load("search.with_dictionary", dictionary, found=rows)
        if dictionary
        else rows,
        measures=ranking.added_columns(context),
        ending=ending,
    )
