"""From format 1 to format 2, inside a refresh's transaction. The digests differ, and _hui_meta.

An index needs nothing more than the new _hui_meta, and to be built again.
"""

from dataclasses import replace

from duckhui.plan import digests
from duckhui.plan.binder import Columns
from duckhui.plan.catalog import FORMAT_VERSION, Stored
from duckhui.plan.sales import Sales
from duckhui.plan.windows import add_count_parts, add_dated, slotted, span_of
from duckhui.store.workbench import Workbench


def upgrade_meta(bench: Workbench, stored: Stored) -> None:
    meta = f"{stored.schema}._hui_meta"
    bench.run(f"ALTER TABLE {meta} ADD COLUMN search_path VARCHAR")
    bench.run(f"UPDATE {meta} SET format_version = {FORMAT_VERSION}")


def _saw_changes(types: Columns) -> bool:
    """If not, a window of format 1 may be out of date under a signature that still matches."""
    return all(digests.is_one_word(type_) or type_ == "VARCHAR" for type_ in types.values())


def with_room(bench: Workbench, stored: Stored) -> Stored:
    """A stream's limits are for one refresh, and this one may mine the windows of many again."""
    if _saw_changes(stored.column_types):
        return stored
    results = bench.value(f"SELECT count(*) FROM {stored.schema}._results")
    most = stored.request.max_results + results
    return stored._replace(request=replace(stored.request, max_results=most, timeout=None))


def convert_signatures(bench: Workbench, sales: Sales, first_slot: int) -> None:
    """A window that keeps its old signature counts as changed: if it is live, it is mined again."""
    sales = sales.copy()
    pipeline = sales.pipeline
    old, new = f"hash(hash({', '.join(sales.types)}))", digests.row_digest(sales)
    add_dated(sales, f", sum({old}) AS old_fingerprint, sum({new}) AS fingerprint")
    sums = ", sum(old_fingerprint) AS old_fingerprint, sum(fingerprint) AS fingerprint"
    if isinstance(sales.request.slide, int):
        add_count_parts(sales, sums)
    else:
        keys = ", ".join([*sales.groups, "slot"])
        counts = f"{keys}, count(*) AS basket_count, sum(net) AS net{sums}"
        pipeline.add_query("parts", f"SELECT {counts} FROM {slotted(sales)} GROUP BY {keys}")
    update = pipeline.render(
        "stream/converted_signatures",
        digest=digests.part_digest("fingerprint"),
        signature=digests.window_signature("digest"),
        total=sales.units.decode("total"),
        span=span_of(sales.request),
        today_is_stored=sales.same_group("today", "stored"),
        trusted="true" if _saw_changes(sales.types) else f"stored.window_slot < {first_slot}",
    )
    bench.run(update, pipeline)
