"""The plan for hui_mine_index."""

from dataclasses import replace

from duckhui.engine.quoting import literal
from duckhui.errors import OptionError, StoreError, coded
from duckhui.plan.binder import Binder
from duckhui.plan.context import Clock, PlanContext
from duckhui.plan.input.reading import read_source
from duckhui.plan.items import dictionary, item_numbers, required_numbers
from duckhui.plan.mine import result
from duckhui.plan.scopes.baskets import thresholds
from duckhui.plan.search import answer
from duckhui.plan.steps import Part, load, sql
from duckhui.plan.stored.catalog import Stored, find_stored, has_foreign_tables
from duckhui.plan.stored.digests import digest, fingerprint
from duckhui.request import Request

_FIXED_BY_THE_INDEX = ("basket", "item", "utility", "label", "nulls")


def stale(name: str) -> str:
    return f"The source of index {name!r} has changed: CALL hui_refresh({literal(name)}) first."


def plan_mine_index(request: Request, binder: Binder) -> str:
    stored = find_stored(binder.ask, binder.settings.database, request.name)
    _check(request, stored)
    copy_rows = stored.format_version == 1 and has_foreign_tables(binder.ask)
    source = replace(read_source(stored.request, binder, copy_rows=copy_rows), schema=stored.schema)
    if source.types != stored.column_types:  # A fingerprint misses this: 150 and 1.50 store alike.
        raise StoreError(stale(stored.name))
    message = literal(coded(StoreError, stale(stored.name)))
    context = replace(
        source,
        request=replace(request, label=stored.request.label),
        naming=replace(source.naming, catalogue=source.step("index.catalogue")),
        clock=Clock.start(request),
        scale=source.step("index.scale", is_current=_is_current(source, stored), stale=message),
    )
    names = request.excluding
    is_excluded = context.naming.is_any_of("excluding", names) if names else "false"
    items = context.step("index.items", is_excluded=is_excluded)
    numbers = item_numbers(context, items, "excluding", *names)
    has_included_item = sql("NOT list_has_all(", numbers, ", items)") if names else "true"
    extents = context.step("index.extents", items, has_included_item=has_included_item)
    scopes = context.step("scopes.scopes", extents, **thresholds(context))
    scope_list, required = load("search.scope_list", scopes), required_numbers(context, items)
    call = context.step("index.searched", items, scopes, scope_list=scope_list, required=required)
    return result(context, answer("found", call), scopes, dictionary(context, items))


def _is_current(source: PlanContext, stored: Stored) -> Part:
    """A condition on the row of _hui_meta."""
    if stored.format_version > 1:
        return sql("fingerprint = (", fingerprint(source), ")")
    types = stored.column_types
    contents = source.load(
        "index.same_contents",
        decimals=stored.decimals,
        line_digest=digest({"basket": types["basket"], "item": types["item"], "units": "BIGINT"}),
        label_digest=digest({"item": types["item"], "label": "VARCHAR"}),
        labelled=source.naming.catalogue if stored.request.label else f"{stored.schema}.items",
    )
    return sql("SELECT ", contents)


def _check(request: Request, stored: Stored) -> None:
    if stored.kind != "index":
        raise StoreError(f"{stored.name!r} is a stream: read {stored.name}.itemsets instead.")
    for name, value in request.arguments().items():
        if name in _FIXED_BY_THE_INDEX and value != getattr(stored.request, name):
            raise OptionError(
                f"{name} is fixed when an index is made: give it to hui_create_index."
            )
