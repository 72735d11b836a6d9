"""From format 1 to format 2, inside a refresh's transaction. The digests differ, and _hui_meta.

An index needs nothing more than the new _hui_meta, and to be built again.
"""

from dataclasses import replace

from duckhui.plan.binder import Columns
from duckhui.plan.context import PlanContext
from duckhui.plan.scopes.windows import slotted, span_of, timed_sums
from duckhui.plan.stored import digests
from duckhui.plan.stored.catalog import FORMAT_VERSION, Stored
from duckhui.store.transaction import RefreshTransaction


def upgrade_meta(transaction: RefreshTransaction, stored: Stored) -> None:
    meta = f"{stored.schema}._hui_meta"
    transaction.run(f"ALTER TABLE {meta} ADD COLUMN search_path VARCHAR")
    transaction.run(f"UPDATE {meta} SET format_version = {FORMAT_VERSION}")


def _saw_changes(types: Columns) -> bool:
    """If not, a window of format 1 may be out of date under a signature that still matches."""
    return all(digests.is_one_word(type_) or type_ == "VARCHAR" for type_ in types.values())


def with_room(transaction: RefreshTransaction, stored: Stored) -> Stored:
    """A stream's limits are for one refresh, and this one may mine the windows of many again."""
    if _saw_changes(stored.column_types):
        return stored
    results = transaction.value(f"SELECT count(*) FROM {stored.schema}._results")
    most = stored.request.max_results + results
    return stored._replace(request=replace(stored.request, max_results=most, timeout=None))


def convert_signatures(
    transaction: RefreshTransaction, context: PlanContext, first_slot: int
) -> None:
    """A window that keeps its old signature counts as changed: if it is live, it is mined again."""
    old, new = f"hash(hash({', '.join(context.types)}))", digests.digest(context.types)
    sums = timed_sums(context, f", sum({old}) AS old_fingerprint, sum({new}) AS fingerprint")
    update = context.load(
        "stream_detection.convert_signatures",
        slotted(context, sums),
        digest=digests.part_digest("fingerprint"),
        signature=digests.window_signature("digest"),
        span=span_of(context.request),
        trusted="true" if _saw_changes(context.types) else f"stored.window_slot < {first_slot}",
    )
    transaction.run(update)
