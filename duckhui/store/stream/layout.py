"""The tables of a stream, and the views that people and BI tools read."""

from collections.abc import Iterable

from duckhui.engine.quoting import identifier, literal
from duckhui.plan import ranking
from duckhui.plan.changes import change_columns, is_by_support, trend, trend_name
from duckhui.plan.context import PlanContext
from duckhui.plan.mine import RESULT_COLUMNS
from duckhui.plan.scopes.windows import WINDOW_COLUMNS, calendar_of
from duckhui.plan.steps import Part, Sql, load, sql
from duckhui.plan.stored.catalog import Stored
from duckhui.store.objects import MARK, create_objects, list_objects
from duckhui.store.transaction import RefreshTransaction

VIEWS = ("itemsets", "latest", "itemset_items", "changes", "latest_changes", "windows")

_OWN_COLUMNS = {"itemset_id", "name", "item", "label", "basket_count", "total_utility"}
_OVERLAP = "Do not sum over itemsets or windows: they overlap, so one sale would count many times."
_COMMENTED = {
    "itemsets": ("utility", "share"),
    "latest": ("utility", "share"),
    "itemset_items": ("utility",),
    "changes": ("utility", "previous_utility", "share", "previous_share"),
    "latest_changes": ("utility", "previous_utility", "share", "previous_share"),
    "windows": ("total_utility",),
}


def column_comments(prefix: str, views: Iterable[str]) -> str:
    return ";\n".join(
        f"COMMENT ON COLUMN {prefix}.{view}.{column} IS {literal(_OVERLAP)}"
        for view in views
        for column in _COMMENTED[view]
    )


def create_layout(transaction: RefreshTransaction, stored: Stored, context: PlanContext) -> None:
    added = sorted(ranking.added_names(context))
    context.check_group_names(
        RESULT_COLUMNS | WINDOW_COLUMNS | change_columns(context) | _OWN_COLUMNS | {*added}
    )
    by_count = context.counts_baskets
    groups = "".join(f"{key} {context.types[key]}, " for key in context.groups)
    ts_type = context.types.get("ts", "BIGINT")
    tables = context.load(
        "stream_tables.tables",
        item_type=context.types["item"],
        utility_type=context.units.result_type,
        bound_type="BIGINT" if by_count else calendar_of(context).bound_type,
        ts_type=ts_type,
        group_columns=groups,
        support_columns=", support BIGINT, previous_support BIGINT" * is_by_support(context),
        added_columns="".join(f", {name} DOUBLE" for name in added),
        period_columns=groups * by_count,
        landmark_columns=f"{groups}basket VARCHAR"
        if by_count
        else f"slot BIGINT, first_ts {ts_type}",
    )
    views = context.load("stream_tables.views", **_view_slots(stored, context))
    create_objects(transaction, sql(tables, "\n", views))
    _comment(transaction, stored, (view for view in VIEWS if not view.endswith("changes")))
    update_views(transaction, stored, context)


def update_views(transaction: RefreshTransaction, stored: Stored, context: PlanContext) -> None:
    """Make the views of changes, unless they are there. An older stream has one, without `trend`."""
    comments = {name.lower(): comment for _, name, comment in list_objects(transaction.run, stored)}
    if comments.get("latest_changes") == MARK:
        return
    slots = _view_slots(stored, context)
    supports = "support, CASE WHEN follows THEN previous_support END AS previous_support,"
    slots["supports"] = supports * is_by_support(context)
    slots |= {"trend": _stored_trend(context), "trend_name": trend_name(context)}
    views: dict[str, Part] = {"changes": ""}
    if "latest_changes" not in comments:  # Else the name is the user's.
        views["latest_changes"] = slots["only_latest"]
    transaction.run(f"DROP VIEW IF EXISTS {stored.schema}.changes")
    for view, which in views.items():
        create = context.load("stream_tables.changes_view", view=view, which=which, **slots)
        create_objects(transaction, create)
    _comment(transaction, stored, views)


def _view_slots(stored: Stored, context: PlanContext) -> dict[str, Part]:
    labelled, each_period = bool(context.request.label), context.each_group * context.counts_baskets
    return {
        "local": identifier(stored.name),  # Without the database, whose name is its file's.
        "fact_groups": context.named_groups("fact."),
        "each_period": each_period,
        "only_latest": load("stream_tables.only_latest", each_period=each_period),
        "keep_empty": "" if context.groups else "LEFT",
        "utility_type": context.units.result_type,
        "added_list": "".join(f"{name}, " for name in sorted(ranking.added_names(context))),
        "label_list": "labels," * labelled,
        "label": "unnest(labels) AS label," * labelled,
    }


def _stored_trend(context: PlanContext) -> Sql:
    if is_by_support(context):
        return trend("fact.support", "fact.previous_support")
    units, amounts = context.units, ["fact.utility", "fact.previous_utility"]
    if not units.is_whole and not units.is_float:
        amounts = [f"replace({each}::VARCHAR, '.', '')::HUGEINT" for each in amounts]
    return trend(*amounts, are_whole=not units.is_float)


def _comment(transaction: RefreshTransaction, stored: Stored, views: Iterable[str]) -> None:
    engine = f"SELECT type FROM duckdb_databases() WHERE database_name = {literal(stored.database)}"
    if transaction.value(engine) == "duckdb":  # DuckLake takes no comment on a view's column.
        transaction.run(column_comments(stored.schema, views))
