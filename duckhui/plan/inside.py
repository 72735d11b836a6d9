"""The plans that show THUI-Mine from inside: hui_filter and hui_candidates."""

from duckhui.errors import OptionError
from duckhui.plan import candidates
from duckhui.plan.items import add_item_numbers, labels_column
from duckhui.plan.mine import add_found
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import check_group_names
from duckhui.plan.windows import add_window_scopes


def plan_filter(sales: Sales) -> str:
    if sales.request.algorithm not in ("auto", "thui"):
        raise OptionError("Only 'thui' has a cumulative filter: leave algorithm out.")
    check_group_names(sales, {"window_start", "pair", "start", "twu", "labels"})
    candidates.check_options(sales.request, "thui")
    add_window_scopes(sales)
    add_item_numbers(sales)
    candidates.add_cumulative_filter(sales)
    return sales.finish(
        "candidates/filter_result",
        twu=sales.units.decode("twu"),
        labels=labels_column(sales, "[low, high]"),
    )


def plan_candidates(sales: Sales) -> str:
    algorithm = sales.request.algorithm
    if algorithm == "coui":
        raise OptionError("'coui' generates no candidates: use algorithm := 'thui' or 'two_phase'.")
    check_group_names(sales, {"window_start", "length", "generated", "kept"})
    add_window_scopes(sales)
    add_found(sales, "thui" if algorithm == "auto" else algorithm)
    return sales.finish("candidates/candidates_result")
