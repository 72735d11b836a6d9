"""The plan for hui_recommend: rules from the source, matched with the carts."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from duckhui.errors import DataError, OptionError
from duckhui.plan import chance
from duckhui.plan.binder import is_nested
from duckhui.plan.context import PlanContext
from duckhui.plan.input.naming import member_is_item
from duckhui.plan.input.reading import read_source
from duckhui.plan.items import Items, number_items
from duckhui.plan.measures import in_own_group, splits_of
from duckhui.plan.mine import find
from duckhui.plan.scopes.baskets import Scopes, whole_scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import Part, Step, sql, step
from duckhui.request import Request, make_request

Value = TypeVar("Value")

_COLUMNS = {"basket", "rank", "item", "antecedent", "confidence", "adjusted_lift"}
_MORE_COLUMNS = {"expected_utility", "item_label", "antecedent_labels"}
_KEYS = ("basket", "item", "items", "separator")


def plan_recommend(context: PlanContext) -> str:
    context.check_group_names(_COLUMNS | _MORE_COLUMNS)
    baskets, scopes = whole_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    given = read_carts(context.request, lambda own: read_source(own, context.binder))
    carts = context.step(
        "recommend.carts",
        scopes.scopes,
        cart_items=_cart_items(context, given, items.items),
        in_own_group=in_own_group(context, context.groups),
    )
    rules = _ranked_rules(context, scopes, items)
    suggestions = answer("suggestions", context.step("recommend.suggested", carts, rules))
    return context.finish(
        "recommend.result",
        *(suggestions, carts, rules, scopes.scopes, items.dictionary),
        item_label=", item_labels[consequent] AS item_label" * bool(context.request.label),
    )


def _cart_items(context: PlanContext, carts: PlanContext, items: Step) -> Part:
    type_ = carts.types["item"]
    if type_.endswith("]") and not is_nested(context.types["item"]):
        raise DataError(
            f"In carts: the item is a list ({type_}): unnest it, to a row for each item."
        )
    slots = {"cart_lines": carts.lines, "member_is_item": member_is_item(type_, context.naming)}
    named = context.load("recommend.cart_items", items, **slots)
    if not context.request.label:
        return named
    return sql(named, "\n", context.load("recommend.labelled_cart_items", items, **slots))


def read_carts(request: Request, read: Callable[[Request], Value]) -> Value:
    """By the source's own basket and item, or else by the columns of those two names."""
    shared = {"source": request.carts, "carts": request.carts, "nulls": request.nulls}
    plain = make_request("hui_recommend", {**shared, "utility": "1", "group_by": request.group_by})
    try:
        try:
            return read(replace(plain, **{name: getattr(request, name) for name in _KEYS}))
        except OptionError as error:
            try:
                return read(plain)
            except OptionError:
                raise error from None
    except (OptionError, DataError) as error:
        raise type(error)(f"In carts: {error}".replace("The source has", "there is", 1)) from None


def _itemsets(context: PlanContext, scopes: Scopes, items: Items) -> Step:
    """Pairs have a search of their own, or longer itemsets, which earn more, would crowd them out."""
    request = context.request

    def best(shortest: int, longest: int) -> Step:
        options = {name: getattr(request, name) for name in ("source", "consequent", "timeout")}
        options |= {"top_k": request.top_itemsets, "min_length": shortest, "max_length": longest}
        return find(replace(context, request=make_request("hui_rules", options)), scopes, items)

    pairs, longest = best(2, 2), request.lengths[1]
    if longest == 2:
        return pairs
    return Step("found", sql("FROM ", pairs, " UNION ALL FROM ", best(3, longest)))


def _ranked_rules(context: PlanContext, scopes: Scopes, items: Items) -> Step:
    request = context.request
    splits = splits_of(context, _itemsets(context, scopes, items), items.items)
    measured = chance.measure(
        *(context, scopes.scopes, items, step("recommend.to_measure", splits)),
        "support, antecedent_support, expected, p_value, member_units, member_supports",
        consequent="consequents[1]",
        is_weighed="true",
        is_visited="true",
    )
    by_utility = request.rank_by == "utility"
    return context.step(
        "recommend.ranked_rules",
        step("recommend.measured_splits", measured=measured),
        rank_by="expected_utility" if by_utility else "confidence",
        min_confidence=float(request.min_confidence or 0),
        min_adjusted_lift=request.least_adjusted_lift,
        max_p_value=float(request.max_p_value),
        gains="AND earned > 0 AND adjusted_lift > 1" * by_utility,
    )
