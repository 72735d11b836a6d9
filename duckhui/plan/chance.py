"""The steps that count given itemsets and weigh them against chance, and the plan for hui_bundles."""

from duckhui.plan import hand_over
from duckhui.plan.context import PlanContext
from duckhui.plan.items import Items, number_items, required_numbers
from duckhui.plan.scopes.baskets import whole_scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import Part, Sql, Step, load, sql, step

COLUMNS = {"expected_support", "adjusted_lift", "excess_utility", "p_value"}
OF_BUYERS = {"customers", "top_customer_share"}
OF_BUNDLES = {
    "itemset",
    "utility",
    "support",
    "share",
    "labels",
    "item_utilities",
    "top_basket_share",
}


def column_names(context: PlanContext) -> set[str]:
    return COLUMNS | OF_BUYERS if context.request.customer else COLUMNS


def window_column_names(context: PlanContext) -> set[str]:
    return {"adjusted_lift", "excess_utility"} if context.request.wants_bundles else set()


def plan_bundles(context: PlanContext) -> str:
    context.check_group_names(OF_BUNDLES | column_names(context))
    baskets, scopes = whole_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    found = bundles(context, scopes.scopes, items)
    inputs = found, scopes.scopes, items.dictionary
    return context.finish("chance.bundles_result", *inputs, columns=columns(context))


def bundles(context: PlanContext, scopes: Step, items: Items) -> Step:
    """As a search's answer, with each bundle's `place` in its scope and its measures."""
    chosen = context.step(
        "chance.chosen",
        handed(context, items),
        scope_list=load("search.scope_list", scopes=scopes),
        required=required_numbers(context, items.items),
        parents=items.parents,
    )
    return answer("found", chosen)


def measure(
    context: PlanContext, scopes: Step, items: Items, itemsets: Part, wanted: str, **asking: Part
) -> Step:
    """A relation with scope and items, with the `wanted` measures added.

    `asking` has expressions on that relation, for the flags and the `consequent`.
    """
    asked = step("chance.asked", itemsets=itemsets)
    flags = dict.fromkeys(("is_weighed", "is_visited", "is_covered"), "false")
    slots = {"scopes": scopes, "handed": handed(context, items), "consequent": 0, **flags, **asking}
    answers = answer(
        "answers", context.step("chance.measured", asked, parents=items.parents, **slots)
    )
    return step("chance.with_measures", asked, answers, wanted=wanted)


def weigh(context: PlanContext, scopes: Step, items: Items, itemsets: Part) -> Step:
    """Adds `expected`. `items` must be all of them."""
    return measure(context, scopes, items, itemsets, "expected", is_weighed="true")


def columns(context: PlanContext) -> Sql:
    of_buyers = load("chance.of_buyers") if context.request.customer else ""
    return load(
        "chance.columns", beyond_chance=context.load("chance.beyond_chance"), of_buyers=of_buyers
    )


def window_columns(context: PlanContext) -> Part:
    """What kind := 'bundles' adds to a window's row."""
    return sql(", ", context.load("chance.beyond_chance")) if context.request.wants_bundles else ""


def handed(context: PlanContext, items: Items) -> Step:
    """Chance goes by the sizes of baskets, so `items` must be all of them for that."""
    buyers = step("chance.buyers", numbered_lines=items.numbered_lines)
    return hand_over.numbered_lines(context, items, buyers if context.request.customer else None)
