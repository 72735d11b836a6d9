"""The plans that say why an itemset ranks: hui_score, hui_baskets and hui_rules."""

from collections.abc import Iterable

from duckhui.engine.quoting import identifier
from duckhui.errors import DataError, OptionError
from duckhui.plan import chance, hierarchy
from duckhui.plan.binder import columns_of
from duckhui.plan.context import PlanContext
from duckhui.plan.input import source
from duckhui.plan.input.expressions import find_column
from duckhui.plan.input.naming import member_is_item
from duckhui.plan.items import item_numbers, number_items
from duckhui.plan.mine import RESULT_COLUMNS, find
from duckhui.plan.scopes.baskets import whole_scopes
from duckhui.plan.search import within_max_results
from duckhui.plan.steps import Step, sql, step

_SCORES = {"item_utilities", "top_item_share", "top_basket_share", "basket_utility"}
_ALL = "* EXCLUDE (asked_id)"
_RATIOS = {"lift", "bond", "all_confidence", "confidence", "utility_confidence"}


def plan_score(context: PlanContext) -> str:
    context.check_group_names(RESULT_COLUMNS | _SCORES | _RATIOS | chance.column_names(context))
    baskets, scopes = whole_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    to_score, passed = _given_itemsets(context, items.items, scopes.scopes)
    everything = dict.fromkeys(("is_weighed", "is_visited", "is_covered"), "true")
    labels = ", list_transform(members, lambda each: each.label) AS labels"
    return context.finish(
        "measures.score_result",
        measured=chance.measure(context, scopes.scopes, items, to_score, _ALL, **everything),
        chance=chance.columns(context),
        passed="".join(f", {key}" for key in passed),
        member_labels=labels * bool(context.request.label),
        renamed=passed,
    )


def _given_itemsets(context: PlanContext, items: Step, scopes: Step) -> tuple[Step, dict[str, str]]:
    """The itemsets to score, each in its groups, and the columns to pass on."""
    relation = source.relation("itemsets", context.request.itemsets)
    columns = columns_of(context.binder, f"SELECT * FROM {relation}")
    column = find_column("itemset", columns)
    if column is None:
        raise OptionError(f"itemsets needs a column 'itemset', but it has {', '.join(columns)}.")
    if not columns[column].endswith("]"):
        raise DataError(f"The column 'itemset' must be a list of items, not {columns[column]}.")
    groups = {key: name for key, name in context.groups.items() if find_column(name, columns)}
    computed = (
        RESULT_COLUMNS | _SCORES | {"lift", "bond", "all_confidence"} | chance.column_names(context)
    )
    computed -= set() if context.request.label else {"labels"}
    computed |= {name.strip().casefold() for name in groups.values()}
    others = [name for name in columns if name.strip().casefold() not in computed]
    passed = {f"passed_{number}": name for number, name in enumerate(others, start=1)}
    selected = "".join(f"{identifier(name)} AS {key}, " for key, name in (groups | passed).items())
    of_nodes = sorted(name for name in hierarchy.COLUMNS if find_column(name, columns))
    if of_nodes and not context.request.levels:
        raise OptionError(f"itemsets has {of_nodes[0]}: give the levels that it was mined with.")
    selected += "".join(f"{name}, " for name in of_nodes)
    # Other columns go member by member, and two nodes may have one name.
    in_order = "itemset" if of_nodes else "list_sort(list_distinct(itemset), 'ASC')"
    given = step("measures.given", relation=relation, given_columns=selected, in_order=in_order)
    if context.request.levels:
        members = hierarchy.members_of(given, items, of_nodes, context.collations)
    else:
        is_item = member_is_item(columns[column].rpartition("[")[0], context.naming)
        members = step("measures.members", given, items, member_is_item=is_item)
    label, label_join = "", sql()
    if context.request.label:
        label = ", label: coalesce(label, member::VARCHAR)"
        label_join = sql("LEFT JOIN ", context.naming.catalogue, " USING (item)")
    sets = step("measures.given_sets", members, label=label, label_join=label_join)
    slots = {"own_groups": context.groups_of("own"), "in_own_group": in_own_group(context, groups)}
    return step("measures.to_score", given, sets, scopes, **slots), passed


def in_own_group(context: PlanContext, groups: Iterable[str]) -> str:
    """Ends a condition that joins `given`, a relation of the user's, with `own`, the scopes."""
    condition = ""
    for key in groups:
        cast, collate = "::VARCHAR" * (context.types[key] == "VARCHAR"), context.collate(key)
        condition += f" AND given.{key}{cast}{collate} IS NOT DISTINCT FROM own.{key}{collate}"
    return condition


def plan_baskets(context: PlanContext) -> str:
    context.check_group_names({"basket", "utility", "basket_utility"})
    baskets, scopes = whole_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    numbers = item_numbers(context, items.items, "itemset", *context.request.itemset)
    one_set = step("measures.one_set", numbers=numbers)
    return context.finish("measures.baskets_result", one_set, items.numbered_lines, baskets)


def plan_rules(context: PlanContext) -> str:
    context.check_group_names(
        RESULT_COLUMNS | _RATIOS | {"antecedent", "consequent"} | chance.column_names(context)
    )
    request, (baskets, scopes) = context.request, whole_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    found = find(context, scopes, items)
    splits = splits_of(context, found, items.items)
    measured = chance.measure(
        *(context, scopes.scopes, items, step("measures.to_measure", splits), _ALL),
        consequent="coalesce(consequent, 0)",
        is_weighed="consequent IS NOT NULL",
        is_visited="true" if request.customer else "consequent IS NULL",
    )
    rules = step(
        "measures.rules",
        step("measures.measured_splits", *scopes, measured=measured.materialized_if(True)),
        min_confidence=float(request.min_confidence or 0),
        min_lift=float(request.min_lift or 0),
        top_k=request.top_k or 2**62,
    )
    return context.finish(
        "measures.rules_result",
        *(*scopes, items.dictionary, rules),
        chance=chance.columns(context),
        consequent_label=", item_labels[rule.consequent] AS consequent_label" * bool(request.label),
        within_max_results=within_max_results(context, rules),
    )


def splits_of(context: PlanContext, found: Step, items: Step) -> Step:
    """The rules that these itemsets yield, of the request's antecedent and consequents."""
    request = context.request
    fixed = item_numbers(context, items, "antecedent", *request.antecedent)
    is_wanted = sql("NOT list_contains(", fixed, ", consequent)")
    if request.consequent:
        found = Step("found", sql("SELECT DISTINCT scope, items FROM ", found))
        wanted = item_numbers(context, items, "consequent", *request.consequent)
        is_wanted = sql(is_wanted, " AND consequent IN (SELECT unnest(", wanted, "))")
    return step("measures.splits", found=found, is_wanted=is_wanted)
