"""Items as numbers and back."""

from typing import NamedTuple

from duckhui.mining.constraints import constraints_of
from duckhui.mining.objectives import Shortcut, blocker
from duckhui.plan import hierarchy
from duckhui.plan.context import PlanContext
from duckhui.plan.steps import Part, Step, load, sql
from duckhui.request.checks import ItemName


class Items(NamedTuple):
    items: Step
    numbered_lines: Step
    dictionary: Step
    parents: Part = hierarchy.NO_PARENTS  # as `mining/hierarchy.py` takes them


def number_items(context: PlanContext, baskets: Step, scopes: Step) -> Items:
    lines = context.step("search.basket_lines", baskets)
    if context.request.levels:
        return _number_nodes(context, lines.materialized_if(False))
    return numbered_by(context, promising_items(context, lines, scopes), lines)


def _number_nodes(context: PlanContext, lines: Step) -> Items:
    """All of them: the search finds the unpromising ones, by bounds that know the hierarchy."""
    places = hierarchy.places_of(context.request, context.rows)
    nodes = hierarchy.nodes_of(context.request, places)
    labels = ", list(coalesce(label, name) ORDER BY item_id ASC) AS item_labels"
    shown = {"nodes": labelled(context, nodes), "labels": labels * bool(context.request.label)}
    node_lines = context.step("hierarchy.node_lines", places, lines=lines)
    parents = load("hierarchy.parents", nodes)
    return Items(nodes, node_lines, context.step("hierarchy.dictionary", **shown), parents)


def may_drop_items(context: PlanContext) -> bool:
    request = context.request
    if request.function in ("hui_rules", "hui_recommend"):  # Chance goes by whole baskets.
        return False
    has_threshold = bool(request.min_utility or request.min_share or request.min_support)
    return has_threshold and not blocker(constraints_of(request), Shortcut.TWU_PRUNING)


def promising_items(context: PlanContext, basket_lines: Step, scopes: Step) -> Step:
    """Numbered. The optional pass drops those whose TWU or support is under every threshold."""
    request, condition, may_prune = context.request, sql("true"), may_drop_items(context)
    if may_prune and (request.min_utility or request.min_share):
        condition = sql("sum(tu) >= (SELECT min(min_units) FROM ", scopes, ")")
    if may_prune and request.min_support:
        condition = sql(condition, " AND count(*) >= (SELECT min(min_count) FROM ", scopes, ")")
    return context.step("search.items", basket_lines, is_promising=condition)


def numbered_by(context: PlanContext, items: Step, lines: Step) -> Items:
    numbered_lines = context.step("search.numbered_lines", lines=lines, items=items)
    return Items(items, numbered_lines, dictionary(context, items))


def dictionary(context: PlanContext, items: Step) -> Step:
    if not context.request.label:
        return context.step("search.dictionary", items=items, labels="")
    labels = ", list(coalesce(label, item::VARCHAR) ORDER BY item_id ASC) AS item_labels"
    return context.step("search.dictionary", items=labelled(context, items), labels=labels)


def labelled(context: PlanContext, items: Step) -> Part:
    """The items with a column `label`."""
    if not context.request.label:
        return sql("(SELECT *, NULL::VARCHAR AS label FROM ", items, ")")
    return sql("(FROM ", items, " LEFT JOIN ", context.naming.catalogue, " USING (item))")


def item_numbers(context: PlanContext, items: Step, option: str, *names: ItemName) -> Part:
    if not names:
        return "[]::UINTEGER[]"
    return load("search.item_numbers", items=items, named=context.naming.items(option, names))


def required_numbers(context: PlanContext, items: Step) -> Part:
    """Of the items that every itemset must hold."""
    request = context.request
    if request.levels and request.containing:
        return hierarchy.required_numbers(request, context.naming, context.collations, items)
    option = "antecedent" if request.antecedent else "containing"
    return item_numbers(context, items, option, *request.containing, *request.antecedent)
