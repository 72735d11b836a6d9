"""The tables of a stream, and the views that people and BI tools read."""

from duckhui.plan.catalog import Stored
from duckhui.plan.changes import CHANGE_COLUMNS
from duckhui.plan.mine import RESULT_COLUMNS
from duckhui.plan.pipeline import identifier, literal, render
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import check_group_names
from duckhui.plan.windows import WINDOW_COLUMNS, calendar_of, same_period
from duckhui.store.objects import create_objects
from duckhui.store.workbench import Workbench

VIEWS = ("itemsets", "latest", "itemset_items", "changes", "windows")

_OWN_COLUMNS = {"itemset_id", "name", "item", "label", "basket_count", "total_utility"}
_OVERLAP = "Do not sum over itemsets or windows: they overlap, so one sale would count many times."
_COMMENTED = {
    "itemsets": ("utility", "share"),
    "latest": ("utility", "share"),
    "itemset_items": ("utility",),
    "changes": ("utility", "previous_utility", "share", "previous_share"),
    "windows": ("total_utility",),
}


def column_comments(prefix: str) -> str:
    return ";\n".join(
        f"COMMENT ON COLUMN {prefix}.{view}.{column} IS {literal(_OVERLAP)}"
        for view, columns in _COMMENTED.items()
        for column in columns
    )


def create_layout(bench: Workbench, stored: Stored, sales: Sales) -> None:
    check_group_names(sales, RESULT_COLUMNS | WINDOW_COLUMNS | CHANGE_COLUMNS | _OWN_COLUMNS)
    by_count = isinstance(sales.request.slide, int)
    groups = "".join(f"{key} {sales.types[key]}, " for key in sales.groups)
    tables = render(
        "stream/tables",
        schema=stored.schema,
        item_type=sales.types["item"],
        utility_type=sales.units.result_type,
        bound_type="BIGINT" if by_count else calendar_of(sales).bound_type,
        ts_type=sales.types.get("ts", "BIGINT"),
        group_columns=groups,
        period_columns=groups * by_count,
        landmark_columns=f"{groups}basket VARCHAR"
        if by_count
        else f"slot BIGINT, first_ts {sales.types['ts']}",
    )
    labelled = bool(sales.request.label)
    views = render(
        "stream/views",
        schema=stored.schema,
        local=identifier(stored.name),  # Without the database, whose name is its file's.
        fact_groups="".join(
            f"fact.{key} AS {identifier(name)}, " for key, name in sales.groups.items()
        ),
        fact_in_frame=same_period(sales, "fact", "frame"),
        each_period=f"PARTITION BY {', '.join(sales.groups)}" if by_count and sales.groups else "",
        keep_empty="" if sales.groups else "LEFT",
        utility_type=sales.units.result_type,
        labels="labels," * labelled,
        label="unnest(labels) AS label," * labelled,
    )
    create_objects(bench, f"{tables}\n{views}")
    engine = f"SELECT type FROM duckdb_databases() WHERE database_name = {literal(stored.database)}"
    if bench.value(engine) == "duckdb":  # DuckLake takes no comment on a view's column.
        bench.run(column_comments(stored.schema))
