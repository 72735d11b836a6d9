"""Building COUI-Mine's transactional array."""

from duckhui.errors import StoreError
from duckhui.plan.catalog import FORMAT_VERSION, Stored, has_foreign_tables
from duckhui.plan.digests import fingerprint_query
from duckhui.plan.sales import Sales
from duckhui.request import Request
from duckhui.store.objects import create_objects, drop_objects, record_source
from duckhui.store.workbench import Report, Workbench

_BYTES_PER_LINE = 400  # of memory_limit, for each line of a slice
_LINES_PER_SLICE = 4_000_000  # Larger slices are no faster.


def refresh(bench: Workbench, stored: Stored, request: Request) -> Report:
    if request.since:
        raise StoreError(f"since is for streams, and {stored.name!r} is an index.")
    sales = bench.read_source(stored)
    sales.pipeline.shared_slots["schema"] = stored.schema
    if has_foreign_tables(bench.binder.ask):
        bench.keep(sales.pipeline, "rows")
    fingerprint: str = bench.value(fingerprint_query(sales))
    bench.confirm_rows(stored, fingerprint)
    unchanged = (fingerprint, sales.types) == (stored.fingerprint, stored.column_types)
    if unchanged and not request.rebuild and stored.format_version == FORMAT_VERSION:
        return Report(stored.name, "index", "unchanged")
    drop_objects(bench, stored)
    _build(bench, sales, line_count=int(fingerprint.partition(":")[0]))
    record_source(bench, stored, sales, fingerprint)
    return Report(stored.name, "index", "refreshed")


def _build(bench: Workbench, sales: Sales, line_count: int) -> None:
    pipeline, units = sales.pipeline, sales.units
    tables = pipeline.render(
        "index/tables",
        basket_type=sales.types["basket"],
        item_type=sales.types["item"],
        utility_type=units.result_type,
    )
    create_objects(bench, tables)
    slices = line_count // min(bench.caller.memory_bytes // _BYTES_PER_LINE, _LINES_PER_SLICE) + 1
    pipeline.add("search/every_item", name="numbers")
    pipeline.add("index/sliced", slices=slices, order="ORDER BY slice" * (slices > 1))
    bench.keep(pipeline, "scale", "numbers", *["sliced"] * (slices > 1))
    for slice_ in range(slices):
        bench.budget.say(f"{slice_ / slices:.0%} indexed")
        bench.run(pipeline.render("index/new_transactions", slice=slice_), pipeline)
    pipeline.add("search/labels")
    labelled = bool(sales.request.label)
    new_items = pipeline.render(
        "index/new_items",
        utility=units.decode("units"),
        twu=units.decode("twu_units"),
        label="label" if labelled else "NULL",
        labels="LEFT JOIN _hui_labels USING (item)" * labelled,
    )
    bench.run(new_items, pipeline)
