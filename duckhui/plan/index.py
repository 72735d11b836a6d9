"""The plan for hui_mine_index."""

import dataclasses

from duckhui.errors import OptionError, StoreError, coded
from duckhui.plan.binder import Binder
from duckhui.plan.catalog import Stored, find_stored, has_foreign_tables
from duckhui.plan.coui import job_text, start_time
from duckhui.plan.digests import digest, fingerprint_query
from duckhui.plan.items import add_dictionary, item_numbers
from duckhui.plan.mine import finish_result
from duckhui.plan.pipeline import Pipeline, literal
from duckhui.plan.sales import Sales, add_clock, read_sales
from duckhui.plan.scopes import add_scopes
from duckhui.plan.units import Units
from duckhui.request import Request

_FIXED_BY_THE_INDEX = ("basket", "item", "utility", "label", "nulls")


def stale(name: str) -> str:
    return f"The source of index {name!r} has changed: CALL hui_refresh({literal(name)}) first."


def plan_mine_index(request: Request, binder: Binder) -> str:
    stored = find_stored(binder.ask, binder.settings.database, request.name)
    _check(request, stored)
    request = dataclasses.replace(request, label=stored.request.label)
    pipeline = Pipeline(groups="", schema=stored.schema)
    types = stored.column_types
    sales = Sales(request, binder, pipeline, types, {}, Units(types["utility"]))
    read_once = stored.format_version == 1 and has_foreign_tables(binder.ask)
    today = read_sales(stored.request, binder, stored=read_once)
    if today.types != types:  # A fingerprint misses this: 150 and 1.50 are stored alike.
        raise StoreError(stale(stored.name))
    sales.collations = today.collations
    add_clock(pipeline)
    pipeline.add_query("catalogue", f"SELECT item, label FROM {stored.schema}.items")
    pipeline.add(
        "index/scale",
        stored=True,
        is_current=_is_current(today, stored),
        stale=literal(coded(StoreError, stale(stored.name))),
    )
    excluded, has_included_item = "false", "true"
    if request.excluding:
        excluded = sales.is_excluded()
        numbers = item_numbers(sales, "excluding", *request.excluding)
        has_included_item = f"NOT list_has_all({numbers}, items)"
    pipeline.add_query("items", f"SELECT *, {excluded} AS excluded FROM {stored.schema}.items")
    pipeline.add("index/extents", has_included_item=has_included_item)
    add_scopes(sales)
    pipeline.add(
        "index/searched",
        stored=True,
        job=job_text(request, binder),
        required=item_numbers(sales, "containing", *request.containing),
        started=start_time(request),
    )
    pipeline.add_answer("found", "_hui_searched")
    add_dictionary(sales, labelled_items="_hui_items")
    return finish_result(sales)


def _is_current(today: Sales, stored: Stored) -> str:
    """A condition on the row of _hui_meta."""
    if stored.format_version > 1:
        return f"fingerprint = ({fingerprint_query(today)})"
    types = stored.column_types
    today.pipeline.add("search/labels")
    return today.pipeline.finish(
        "index/same_contents",
        schema=stored.schema,
        decimals=stored.decimals,
        cell=digest({"basket": types["basket"], "item": types["item"], "units": "BIGINT"}),
        label=digest({"item": types["item"], "label": "VARCHAR"}),
        labels="_hui_labels" if stored.request.label else f"{stored.schema}.items",
    )


def _check(request: Request, stored: Stored) -> None:
    if stored.kind != "index":
        raise StoreError(f"{stored.name!r} is a stream: read {stored.name}.itemsets instead.")
    for name, value in request.arguments().items():
        if name in _FIXED_BY_THE_INDEX and value != getattr(stored.request, name):
            raise OptionError(
                f"{name} is fixed when an index is made: give it to hui_create_index."
            )
