"""Building COUI-Mine's transactional array."""

from dataclasses import replace

from duckhui.errors import StoreError
from duckhui.plan.context import PlanContext
from duckhui.plan.input.reading import with_rows
from duckhui.plan.items import labelled
from duckhui.plan.stored import digests
from duckhui.plan.stored.catalog import FORMAT_VERSION, Stored, has_foreign_tables
from duckhui.request import Request
from duckhui.store.objects import create_objects, drop_objects, record_source
from duckhui.store.transaction import RefreshTransaction, Report

_BYTES_PER_LINE = 400  # of memory_limit, for each line of a slice
_LINES_PER_SLICE = 4_000_000  # Larger slices are no faster.


def refresh(transaction: RefreshTransaction, stored: Stored, request: Request) -> Report:
    if request.since:
        raise StoreError(f"since is for streams, and {stored.name!r} is an index.")
    context = transaction.read_source(stored)
    if has_foreign_tables(transaction.binder.ask):
        context = with_rows(context, transaction.keep(context.rows), 0)
    fingerprint: str = transaction.value(digests.fingerprint(context))
    transaction.confirm_rows(stored, fingerprint)
    unchanged = (fingerprint, context.types) == (stored.fingerprint, stored.column_types)
    if unchanged and not request.rebuild and stored.format_version == FORMAT_VERSION:
        return Report(stored.name, "index", "unchanged")
    drop_objects(transaction, stored)
    context = replace(context, scale=transaction.keep(context.scale))
    _build(transaction, context, line_count=int(fingerprint.partition(":")[0]))
    record_source(transaction, context, fingerprint)
    return Report(stored.name, "index", "refreshed")


def _build(transaction: RefreshTransaction, context: PlanContext, line_count: int) -> None:
    types = {f"{role}_type": context.types[role] for role in ("basket", "item")}
    types["utility_type"] = context.units.result_type
    create_objects(transaction, context.load("index.tables", **types))
    most_lines = min(transaction.caller.memory_bytes // _BYTES_PER_LINE, _LINES_PER_SLICE)
    slices, items = line_count // most_lines + 1, transaction.keep(context.step("search.all_items"))
    order = "ORDER BY slice" * (slices > 1)
    sliced = context.step("index.sliced", items, slices=slices, order=order)
    sliced = transaction.keep(sliced) if slices > 1 else sliced
    for slice_ in range(slices):
        transaction.budget.say(f"{slice_ / slices:.0%} indexed")
        transaction.run(context.load("index.new_transactions", sliced, slice=slice_))
    transaction.run(context.load("index.new_items", labelled_items=labelled(context, items)))
