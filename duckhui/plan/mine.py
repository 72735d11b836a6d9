"""The plans for hui_mine and hui_windows."""

from duckhui.plan import candidates, coui, counting, direct
from duckhui.plan.items import add_item_numbers, labels_column
from duckhui.plan.pipeline import limit_error
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import add_whole_scopes, check_group_names
from duckhui.plan.windows import WINDOW_COLUMNS, add_window_scopes
from duckhui.runtime.budget import too_many_results

RESULT_COLUMNS = {"itemset", "utility", "support", "share", "labels"}
# 'auto' is not among them: the search is faster in every case of benchmarks/thui_paper.py.
_BY_CANDIDATES = ("thui", "two_phase")
_BEST_FIRST = "ORDER BY scope ASC, units DESC, len(items) ASC, items ASC"


def plan_mine(sales: Sales) -> str:
    check_group_names(sales, RESULT_COLUMNS)
    if direct.applies(sales):
        return _finish(sales, "_hui_found", "", spelled=direct.add_search(sales))
    add_whole_scopes(sales)
    return _mine_and_finish(sales, "")


def plan_windows(sales: Sales) -> str:
    check_group_names(sales, RESULT_COLUMNS | WINDOW_COLUMNS)
    add_window_scopes(sales)
    return _mine_and_finish(sales, "window_start, window_end, complete,")


def _mine_and_finish(sales: Sales, window_columns: str) -> str:
    if sales.request.algorithm in _BY_CANDIDATES:
        add_found(sales)
        return finish_result(sales, window_columns)
    spelled = coui.can_spell(sales)
    add_item_numbers(sales)
    coui.add_search(sales, spelled=spelled, read_once=True)
    return finish_result(sales, window_columns, spelled=spelled)


def add_found(sales: Sales, algorithm: str | None = None) -> None:
    """_hui_found: each scope's itemsets, as item numbers and units."""
    add_item_numbers(sales)
    add_algorithm(sales, algorithm or sales.request.algorithm)


def add_found_for_counting(sales: Sales) -> None:
    """As `add_found`, but the names of the counting steps stay free for the caller's own use."""
    add_found(sales)
    if sales.request.algorithm in _BY_CANDIDATES:
        sales.pipeline.set_aside(counting.STEPS, prefix="mining")


def add_algorithm(sales: Sales, algorithm: str) -> None:
    if algorithm not in _BY_CANDIDATES:
        coui.add_search(sales)
        return
    candidates.check_options(sales.request, algorithm)
    (candidates.add_thui if algorithm == "thui" else candidates.add_two_phase)(sales)


def finish_result(sales: Sales, window_columns: str = "", *, spelled: bool = False) -> str:
    found = "_hui_found JOIN _hui_scopes USING (scope)"
    if not sales.groups and not window_columns:  # A join counts, with a million results.
        found = "_hui_found CROSS JOIN (SELECT any_value(total) AS total FROM _hui_scopes)"
    return _finish(sales, f"{found} CROSS JOIN _hui_scale", window_columns, spelled=spelled)


def _finish(sales: Sales, found: str, window_columns: str, *, spelled: bool) -> str:
    ending = _BEST_FIRST if sales.request.top_k else ""
    if sales.request.algorithm in _BY_CANDIDATES:
        ending = f"WHERE {within_max_results(sales, '_hui_found')}"
    return sales.finish(
        "search/result",
        window=window_columns,
        utility=sales.units.decode("units"),
        labels=labels_column(sales),
        itemset="items" if spelled else "list_transform(items, lambda id: item_values[id])",
        found=found if spelled else f"{found} LEFT JOIN _hui_dictionary ON true",
        ending=ending,
    )


def within_max_results(sales: Sales, relation: str) -> str:
    """A condition that fails the query if the relation has too many rows."""
    most = sales.request.max_results
    return sales.pipeline.render(
        "search/within_max_results",
        relation=relation,
        max_results=most,
        message=limit_error(too_many_results(most)),
    )
