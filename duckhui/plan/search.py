"""The hand-over to the compiled search, before which SQL may number the baskets and the items.

Groups, windows and baskets that are neither integers nor texts need numbers for both, and SQL drops
unpromising items on the way. Otherwise the search does that faster than SQL would.
"""

from duckhui.engine.quoting import limit_error
from duckhui.plan import hand_over, hierarchy
from duckhui.plan.binder import is_integer
from duckhui.plan.context import PlanContext
from duckhui.plan.items import Items, item_numbers, required_numbers
from duckhui.plan.scopes.baskets import thresholds
from duckhui.plan.steps import Part, Step, load, sql, step
from duckhui.runtime.budget import too_many_results

_KEY_TYPES = ("INTEGER", "BIGINT")  # that the search takes as they are
DECODED_TYPES = (*_KEY_TYPES, "VARCHAR")
_SCALE = ", coalesce(any_value(decimals), 0) AS decimals, coalesce(any_value(factor), 1) AS factor"


def takes_basket_keys(context: PlanContext) -> bool:
    type_ = context.types["basket"]
    fits = is_integer(type_) and type_ not in ("UBIGINT", "HUGEINT", "UHUGEINT")
    needs_sums = context.groups or context.request.levels  # Levels repeat the lines.
    return (fits or type_ == "VARCHAR") and not needs_sums and context.request.algorithm == "auto"


def takes_item_keys(context: PlanContext) -> bool:
    """Not texts: SQL numbers them on all threads, in less time than they take to hand over."""
    return context.types["item"] in _KEY_TYPES and not _has_more_names(context)


def can_decode(context: PlanContext) -> bool:
    """Can the UDF return the items themselves? With millions of them, that beats SQL's look-up."""
    is_plain = context.types["item"] in DECODED_TYPES and not _has_more_names(context)
    return is_plain and not context.request.top_k


def _has_more_names(context: PlanContext) -> bool:
    return bool(context.request.label or context.request.levels)


def call(
    context: PlanContext, scopes: Step | None, items: Items | Step, *, decode: bool = False
) -> Step:
    """The search, on numbered `items` or on a step of lines with the source's own item keys.

    Without `scopes`, the context must be `with_spill`. The baskets' keys go in place of numbers
    too, and the row also has the total and the scale.
    """
    request, is_numbered = context.request, isinstance(items, Items)
    dictionary: Part = "[]::INTEGER[]"
    consequents: Part = "[]::UINTEGER[]"
    if isinstance(items, Items):
        lines, required = items.numbered_lines, required_numbers(context, items.items)
        consequents = item_numbers(context, items.items, "consequent", *request.consequent)
        if decode:
            dictionary = sql("(SELECT item_values FROM ", items.dictionary, ")")
    else:
        keys = context.naming.values("containing", request.containing)
        lines, required = items, f"{keys}::BIGINT[]"
    if scopes:
        handed = hand_over.numbered_lines(context, items)
        scope_list = load("search.scope_list", scopes=scopes)
    else:
        sums = ", coalesce(sum(units), 0)::BIGINT AS total" + _SCALE * context.units.needs_scale
        sums += ", count(DISTINCT basket) AS basket_count" * (0 < (request.min_support or 0) < 1)
        basket = "basket" if context.types["basket"] in DECODED_TYPES else "basket::BIGINT"
        handed = hand_over.keyed_lines(lines, basket, "item_id" if is_numbered else "item", sums)
        scope_list = load("search.one_scope", **thresholds(context))
    return context.step(
        "search.searched",
        handed,
        udf="_hui_search" + f"_{context.types['item'].lower()}" * (decode or not is_numbered),
        scopes=scope_list,
        baskets_are_numbered=bool(scopes),
        required=required,
        consequents=consequents,
        parents=items.parents if isinstance(items, Items) else hierarchy.NO_PARENTS,
        decode=decode and is_numbered,
        dictionary=dictionary,
    )


def answer(name: str, call: Step, more: str = "") -> Step:
    """The rows of a UDF, which `call` has in its column `answer`."""
    return Step(name, step("search.answer", call=call, more=more).sql)


def within_max_results(context: PlanContext, relation: Part) -> Part:
    most = context.request.max_results
    limit = {"max_results": most, "message": limit_error(too_many_results(most))}
    return load("search.within_max_results", relation=relation, **limit)
