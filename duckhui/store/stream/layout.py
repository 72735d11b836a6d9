"""The tables of a stream, and the views that people and BI tools read."""

from duckhui.engine.quoting import identifier, literal
from duckhui.plan import chance
from duckhui.plan.changes import CHANGE_COLUMNS
from duckhui.plan.context import PlanContext
from duckhui.plan.mine import RESULT_COLUMNS
from duckhui.plan.scopes.windows import WINDOW_COLUMNS, calendar_of
from duckhui.plan.steps import sql
from duckhui.plan.stored.catalog import Stored
from duckhui.store.objects import create_objects
from duckhui.store.transaction import RefreshTransaction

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


def create_layout(transaction: RefreshTransaction, stored: Stored, context: PlanContext) -> None:
    of_chance = sorted(chance.window_column_names(context))
    context.check_group_names(
        RESULT_COLUMNS | WINDOW_COLUMNS | CHANGE_COLUMNS | _OWN_COLUMNS | {*of_chance}
    )
    by_count, labelled = context.counts_baskets, bool(context.request.label)
    groups = "".join(f"{key} {context.types[key]}, " for key in context.groups)
    ts_type = context.types.get("ts", "BIGINT")
    tables = context.load(
        "stream_tables.tables",
        item_type=context.types["item"],
        utility_type=context.units.result_type,
        bound_type="BIGINT" if by_count else calendar_of(context).bound_type,
        ts_type=ts_type,
        group_columns=groups,
        chance_columns="".join(f", {name} DOUBLE" for name in of_chance),
        period_columns=groups * by_count,
        landmark_columns=f"{groups}basket VARCHAR"
        if by_count
        else f"slot BIGINT, first_ts {ts_type}",
    )
    views = context.load(
        "stream_tables.views",
        local=identifier(stored.name),  # Without the database, whose name is its file's.
        fact_groups=context.named_groups("fact."),
        each_period=context.each_group * by_count,
        keep_empty="" if context.groups else "LEFT",
        utility_type=context.units.result_type,
        chance_list="".join(f"{name}, " for name in of_chance),
        label_list="labels," * labelled,
        label="unnest(labels) AS label," * labelled,
    )
    create_objects(transaction, sql(tables, "\n", views))
    engine = f"SELECT type FROM duckdb_databases() WHERE database_name = {literal(stored.database)}"
    if transaction.value(engine) == "duckdb":  # DuckLake takes no comment on a view's column.
        transaction.run(column_comments(stored.schema))
