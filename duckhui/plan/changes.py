"""The plan for hui_changes."""

from duckhui.plan import counting
from duckhui.plan.items import labels_column
from duckhui.plan.mine import RESULT_COLUMNS, add_found_for_counting, within_max_results
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import check_group_names
from duckhui.plan.windows import WINDOW_COLUMNS, add_window_scopes, same_period

CHANGE_COLUMNS = {"status", "previous_utility", "previous_share"}


def plan_changes(sales: Sales) -> str:
    check_group_names(sales, RESULT_COLUMNS | WINDOW_COLUMNS | CHANGE_COLUMNS)
    add_window_scopes(sales)
    add_found_for_counting(sales)
    pipeline = sales.pipeline
    in_frame = same_period(sales, "move", "frame")
    pipeline.add("scopes/scope_parts", stored=True)
    pipeline.add_query("standing", "FROM _hui_found JOIN _hui_scopes USING (scope)")
    pipeline.add_query("intact", "FROM _hui_scopes")
    pipeline.add_query("moved", "FROM _hui_windows")
    add_moves(sales, in_frame)

    # An itemset that is in only one of two results is counted in the other window.
    pipeline.add("windows/unknowns", stored=True, name="candidates")
    counting.add_candidate_sets(pipeline)
    counting.add_cells(pipeline)
    counting.add_counting(sales, pipeline)
    pipeline.add_query("recounted", counting.scope_totals(pipeline), stored=True)
    pipeline.add("windows/changes")
    return sales.finish(
        "windows/changes_result",
        utility=sales.units.decode("units"),
        previous_utility=sales.units.decode("previous_units"),
        labels=labels_column(sales),
        move_in_frame=in_frame,
        within_max_results=within_max_results(sales, "_hui_moves"),
        group_order="".join(f"{key} ASC NULLS LAST, " for key in sales.groups),
    )


def add_moves(sales: Sales, move_in_frame: str) -> None:
    sales.pipeline.add(
        "windows/moves",
        stored=True,
        move_in_frame=move_in_frame,
        move_in_now=sales.same_group("move", "now"),
        move_in_earlier=sales.same_group("move", "earlier"),
    )
