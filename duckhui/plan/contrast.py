"""The plan for hui_contrast. A segment is a group, which is compared with the others beside it."""

from dataclasses import replace

from duckhui.plan import chance
from duckhui.plan.context import PlanContext
from duckhui.plan.items import number_items, required_numbers
from duckhui.plan.scopes.baskets import whole_scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import load

_COLUMNS = {"segment", "rate", "rest_rate", "contrast_utility", "contrast_p_value"}


def plan_contrast(context: PlanContext) -> str:
    outer = replace(context, groups={k: n for k, n in context.groups.items() if k != "segment"})
    outer.check_group_names(_COLUMNS | chance.OF_BUNDLES | chance.column_names(context))
    baskets, scopes = whole_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    segments = context.step("contrast.segments", scopes.scopes, each_group=outer.each_group)
    chosen = context.step(
        "contrast.chosen",
        segments,
        chance.handed(context, items),
        scope_list=load("search.scope_list", scopes=segments),
        required=required_numbers(context, items.items),
        parents=items.parents,
    )
    inputs = answer("found", chosen), segments, items.dictionary
    columns = chance.columns(context)
    return context.finish(
        "contrast.result", *inputs, renamed={"segment": "segment"}, columns=columns
    )
