"""The plan for hui_mine."""

from duckhui.plan import coui
from duckhui.plan.items import add_item_numbers, labels_column
from duckhui.plan.pipeline import literal
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import add_whole_scopes, check_group_names
from duckhui.watch import too_many_results

RESULT_COLUMNS = {"itemset", "utility", "support", "share", "labels"}
BEST_FIRST = "ORDER BY scope ASC, units DESC, len(items) ASC, items ASC"


def plan_mine(sales: Sales) -> str:
    check_group_names(sales, RESULT_COLUMNS)
    add_whole_scopes(sales)
    add_found(sales)
    return finish_result(sales)


def add_found(sales: Sales) -> None:
    """_hui_found: each scope's itemsets, as item numbers and units."""
    add_item_numbers(sales)
    coui.add_search(sales)


def finish_result(sales: Sales) -> str:
    found = "_hui_found JOIN _hui_scopes USING (scope)"
    if not sales.groups:  # One scope needs no join, which counts with a million results.
        found = "_hui_found, (SELECT any_value(total) AS total FROM _hui_scopes)"
    return sales.pipeline.finish(
        "search/result",
        window="",
        utility=sales.units.decode("units"),
        labels=labels_column(sales),
        found=found,
        order=BEST_FIRST if sales.request.top_k else "",
    )


def within_max_results(sales: Sales, relation: str) -> str:
    """A condition that fails the query if the relation has too many rows."""
    most = sales.request.max_results
    return sales.pipeline.render(
        "search/within_max_results",
        relation=relation,
        max_results=most,
        message=literal(too_many_results(most)),
    )
