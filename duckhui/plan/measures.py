"""The plans that say why an itemset ranks: hui_score, hui_baskets and hui_rules."""

from duckhui.errors import DataError, OptionError
from duckhui.plan import source
from duckhui.plan.binder import columns_of
from duckhui.plan.counting import add_cells, add_counting
from duckhui.plan.expressions import find_column
from duckhui.plan.items import add_item_numbers, item_numbers, labels_column
from duckhui.plan.mine import RESULT_COLUMNS, add_found_for_counting, within_max_results
from duckhui.plan.naming import member_is_item
from duckhui.plan.pipeline import identifier
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import add_whole_scopes, check_group_names

_SCORES = {"item_utilities", "top_item_share", "top_basket_share", "basket_utility"}
_RATIOS = {"lift", "bond", "all_confidence", "confidence", "utility_confidence"}


def plan_score(sales: Sales) -> str:
    check_group_names(sales, RESULT_COLUMNS | _SCORES | _RATIOS)
    pipeline, units = sales.pipeline, sales.units
    add_whole_scopes(sales)
    add_item_numbers(sales)
    _add_given_itemsets(sales)
    add_cells(pipeline)
    add_counting(sales, pipeline, with_members=True)
    label, labels, label_join = "", "", ""
    if sales.request.label:
        label = ", label: coalesce(label, member::VARCHAR)"
        label_join = "LEFT JOIN _hui_labels USING (item)"
        labels = (
            ", list_transform(list_sort(members, 'ASC'), lambda member: member.label) AS labels"
        )
    pipeline.add("measures/postings", stored=True)
    pipeline.add("measures/member_facts", stored=True, label=label, label_join=label_join)
    pipeline.add("measures/covered", stored=True)
    pipeline.add_answer("covers", "_hui_covered")
    return sales.finish(
        "measures/score",
        utility=units.decode("units"),
        member_utility=units.decode("member.units"),
        basket_utility=units.decode("coalesce(basket_units, 0)"),
        labels=labels,
    )


def _add_given_itemsets(sales: Sales) -> None:
    """Each is scored in its own group if it names one, and else in every group."""
    relation = source.relation("itemsets", sales.request.itemsets)
    columns = columns_of(sales.binder, f"SELECT * FROM {relation}")
    column = find_column("itemset", columns)
    if column is None:
        raise OptionError(f"itemsets needs a column 'itemset', but it has {', '.join(columns)}.")
    if not columns[column].endswith("]"):
        raise DataError(f"The column 'itemset' must be a list of items, not {columns[column]}.")
    member_type = columns[column].rpartition("[")[0]
    own_groups = {key: name for key, name in sales.groups.items() if find_column(name, columns)}

    pipeline = sales.pipeline
    pipeline.add(
        "measures/given",
        stored=True,
        relation=relation,
        given_groups="".join(f"{identifier(name)} AS {key}, " for key, name in own_groups.items()),
    )
    pipeline.add(
        "measures/members", stored=True, member_is_item=member_is_item(member_type, sales.naming)
    )
    pipeline.add_query(
        "sets",
        "SELECT set_id, list(DISTINCT item_id) AS items FROM _hui_members GROUP BY ALL",
        stored=True,
    )
    same_group = "".join(
        f" AND given.{key}{sales.collate(key)} IS NOT DISTINCT FROM own.{key}{sales.collate(key)}"
        for key in own_groups
    )
    pipeline.add_query(
        "asked",
        "SELECT set_id, first_basket::UINTEGER AS part "
        f"FROM _hui_given AS given JOIN _hui_scopes AS own ON true{same_group}",
        stored=True,
    )


def plan_baskets(sales: Sales) -> str:
    check_group_names(sales, {"basket", "utility", "basket_utility"})
    pipeline, units = sales.pipeline, sales.units
    add_whole_scopes(sales)
    add_item_numbers(sales)
    items = item_numbers(sales, "itemset", *sales.request.itemset)
    pipeline.add_query("sets", f"SELECT 1 AS set_id, {items} AS items", stored=True)
    pipeline.add_query(
        "asked", "SELECT 1 AS set_id, first_basket::UINTEGER AS part FROM _hui_scopes"
    )
    add_cells(pipeline)
    add_counting(sales, pipeline, with_members=True)
    return sales.finish(
        "measures/baskets", utility=units.decode("units"), basket_utility=units.decode("net")
    )


def plan_rules(sales: Sales) -> str:
    check_group_names(sales, RESULT_COLUMNS | _RATIOS | {"antecedent", "consequent"})
    request, pipeline, units = sales.request, sales.pipeline, sales.units
    add_whole_scopes(sales)
    add_found_for_counting(sales)
    fixed_items = item_numbers(sales, "antecedent", *request.antecedent)
    pipeline.add("measures/splits", stored=True, fixed_items=fixed_items)
    pipeline.add("measures/rule_sets", stored=True, name="sets")
    pipeline.add("measures/rule_asked", name="asked")
    add_cells(pipeline)
    add_counting(sales, pipeline, with_members=True)
    pipeline.add("measures/measured", stored=True)
    pipeline.add(
        "measures/rules",
        stored=True,
        min_confidence=f"'{float(request.min_confidence or 0)}'::DOUBLE",
        min_lift=f"'{float(request.min_lift or 0)}'::DOUBLE",
        top_k=request.top_k or 2**62,
    )
    labels = labels_column(sales, "rule.antecedent", "antecedent_labels")
    return sales.finish(
        "measures/rules_result",
        utility=units.decode("units"),
        consequent_utility=units.decode("consequent_units"),
        labels=labels and f"{labels}, item_labels[rule.consequent] AS consequent_label",
        within_max_results=within_max_results(sales, "_hui_rules"),
    )
