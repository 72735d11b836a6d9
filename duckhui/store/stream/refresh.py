"""Refreshing a stream: find the windows whose lines have changed, and mine only those."""

from dataclasses import replace

from duckhui.errors import StoreError
from duckhui.plan import chance, ranking
from duckhui.plan.changes import measures
from duckhui.plan.context import PlanContext
from duckhui.plan.input import source
from duckhui.plan.input.reading import with_rows
from duckhui.plan.scopes.windows import check_ts
from duckhui.plan.search import within_max_results
from duckhui.plan.steps import Part, Step, step
from duckhui.plan.stored import digests
from duckhui.plan.stored.catalog import Stored, has_foreign_tables
from duckhui.request import Request
from duckhui.store import migration
from duckhui.store.objects import drop_objects, record_source
from duckhui.store.stream import by_partition, counts, spellings, thui
from duckhui.store.stream.detection import ChangeDetection, CountDetection, TimeDetection
from duckhui.store.stream.history import History
from duckhui.store.stream.layout import create_layout, update_views
from duckhui.store.stream.search import Snapshot, items_to_search, mine_afresh
from duckhui.store.transaction import RefreshTransaction, Report

_PARTITION_STATE = ("_counts", "_floors", "_leaders", "_pair_twus", "_paired")


def refresh(transaction: RefreshTransaction, stored: Stored, request: Request) -> Report:
    if stored.format_version == 1:
        stored = migration.with_room(transaction, stored)
    context = transaction.read_source(stored)
    check_ts(context)
    _prepare_tables(transaction, stored, context, request)
    # Windows that stay as stored must still fit the scale, so it does not shrink under them.
    context = _freeze(transaction, context, stored.decimals if request.since else 0)
    history = History(transaction, stored, context, request.since)
    detection = _detect_changes(transaction, stored, context, history.first_slot, request.rebuild)
    windows, scopes = history.live_windows(detection.parts)
    if not request.rebuild:
        history.refuse_if_purged(detection.baskets, scopes.parts)
    history.record(detection.baskets, scopes.parts)
    part_digests = _digests(transaction, context, scopes.parts)
    snapshot = Snapshot(transaction, context, detection, scopes, part_digests)
    update = _Update(snapshot, history.first_slot, request.rebuild)
    mined, removed = update.replace_windows(windows)
    with history.keeping_previous_utilities():
        itemsets = update.replace_results() if mined or removed else 0
    update.name_itemsets()
    action = "refreshed" if mined or removed else "unchanged"
    return Report(stored.name, "stream", action, mined, removed, itemsets)


def _prepare_tables(
    transaction: RefreshTransaction, stored: Stored, context: PlanContext, request: Request
) -> None:
    before, now = stored.column_types, context.types
    if before == now:
        update_views(transaction, stored, context)
        return
    if before and (not request.rebuild or request.since):
        role = next(role for role in now if now[role] != before[role])
        raise StoreError(
            f"The stream's {role} was {before[role]} and is now {now[role]}: "
            "change it back, or mine every window anew with rebuild := true and no since."
        )
    drop_objects(transaction, stored)
    create_layout(transaction, stored, context)


def _freeze(transaction: RefreshTransaction, context: PlanContext, decimals: int) -> PlanContext:
    """A transaction holds tables still, but not files."""
    text, rows = context.request.source, context.rows
    is_table = not source.is_file(text) and not source.is_query(text)
    if not is_table or has_foreign_tables(transaction.binder.ask) or context.collations:
        rows = transaction.keep(rows)
    context = with_rows(context, rows, decimals)
    return replace(context, scale=transaction.keep(context.scale))


def _detect_changes(
    transaction: RefreshTransaction,
    stored: Stored,
    context: PlanContext,
    first_slot: int,
    rebuild: bool,
) -> ChangeDetection:
    spellings.follow_source(transaction, context)
    if stored.format_version == 1:
        migration.convert_signatures(transaction, context, first_slot)
        for table in (*_PARTITION_STATE, "_blocks", "_pieces"):
            transaction.run(f"DELETE FROM {stored.schema}.{table}")
    if context.counts_baskets:
        detection: ChangeDetection = CountDetection(transaction, context)
    else:
        detection = TimeDetection(transaction, context, stored.decimals, rebuild)
    transaction.confirm_rows(stored, detection.fingerprint)
    record_source(transaction, context, detection.fingerprint)
    return detection


def _digests(transaction: RefreshTransaction, context: PlanContext, parts: Step) -> Step:
    digest = digests.part_digest("fingerprint")
    if context.request.containing and context.request.label:
        # Lines anywhere can move a label to another item, and so change every result.
        item = digests.digest({"item": context.types["item"]})
        named = context.naming.items("containing", context.request.containing)
        required = transaction.value(f"SELECT bit_xor({item}) FROM (", named, ")")
        digest = f"hash({digest}, {required}::UBIGINT)"
    return context.step("stream_detection.digests", parts, digest=digest)


class _Update:
    """Replaces what is stored of the windows whose signatures have changed."""

    def __init__(self, snapshot: Snapshot, first_slot: int, rebuild: bool) -> None:
        self._snapshot, self._first_slot, self._rebuild = snapshot, first_slot, rebuild
        transaction, context = snapshot.transaction, snapshot.context
        self._transaction, self._context = transaction, context
        signature = digests.window_signature("digest")
        inputs = *snapshot.scopes, snapshot.digests
        signed = context.step("stream_detection.signed_windows", *inputs, signature=signature)
        self._signed = transaction.keep(signed)
        groups = "".join(f"coalesce(fresh.{k}, stored.{k}) AS {k}, " for k in context.groups)
        slots = {"either_groups": groups, "first_slot": first_slot, "rebuild": rebuild}
        changed = context.step("stream_detection.changed_windows", self._signed, **slots)
        self._changed = transaction.keep(changed)

    def _step(self, name: str, *inputs: Step, **slots: Part) -> Step:
        known = *self._snapshot.scopes, self._snapshot.digests, self._signed, self._changed
        return self._context.step(f"stream_results.{name}", *known, *inputs, **slots)

    def _run(self, name: str, *inputs: Step, **slots: Part) -> int:
        """Returns the number of rows changed."""
        return int(self._transaction.value(self._step(name, *inputs, **slots).sql))

    def replace_windows(self, windows: Step) -> tuple[int, int]:
        """Returns the numbers of windows to mine and of windows that are gone."""
        run, frames = self._transaction.run, f"{self._context.schema}._frames"
        live = f" WHERE window_slot >= {self._first_slot}"
        run(f"DELETE FROM {frames}", live)
        run(f"INSERT INTO {frames} BY NAME SELECT * EXCLUDE (first_window) FROM ", windows, live)
        self._run("delete_windows", table="_extents", windows=self._changed)
        self._run("new_extents")
        mined, removed = run("SELECT count(scope), count(*) - count(scope) FROM ", self._changed)[0]
        return mined, removed

    def replace_results(self) -> int:
        """Returns their number."""
        snapshot, transaction = self._snapshot, self._transaction
        if self._rebuild:
            self._forget_partitions("true")
        changed = self._signed.where("scope IN (SELECT scope FROM ", self._changed, ")")
        mined = _mine(snapshot.of_scopes(changed))
        transaction.run("SELECT ", within_max_results(self._context, mined))
        self._run("new_itemsets", mined=mined)
        self._run("delete_windows", table="_results", windows=self._changed)
        counted = counts.count(snapshot, mined)
        stored_counts = snapshot.step("stored_counts", *counted)
        slots = {"mined": mined, "added": ranking.added_columns(self._context)}
        itemsets = self._run("new_results", *counted, stored_counts, **slots)
        self._replace_changes()
        newest_digests = self._step("newest_digests", each_group=self._context.each_group)
        newest = transaction.table(newest_digests.sql)
        self._forget_partitions(f"digest NOT IN (FROM {newest})")
        return itemsets

    def _forget_partitions(self, which: str) -> None:
        schema = self._context.schema
        # The pairs are many, and naming the partitions to delete lets DuckDB skip the others.
        paired = f"digest IN (SELECT digest FROM {schema}._paired WHERE {which})"
        for table in _PARTITION_STATE:
            condition = paired if table == "_pair_twus" else which
            self._transaction.run(f"DELETE FROM {schema}.{table} WHERE {condition}")

    def _replace_changes(self) -> None:
        snapshot, context, keep = self._snapshot, self._context, self._transaction.keep
        windows, units = self._step("windows_to_compare"), context.units.encode()
        results = self._step("window_results", windows, units=units)
        scopes = self._step("stored_scopes", units=units)
        slots = {"windows": windows, "scopes": scopes, "in_window": context.same_group}
        compared = keep(context.step("changes.compared", results, **slots))
        unlisted = counts.count(snapshot, keep(step("changes.unlisted", compared)))
        changes = step("changes.changes", compared, counts.totals(snapshot, unlisted))
        if context.request.wants_bundles:
            changes = self._weigh(keep(changes))
        self._run("delete_windows", table="_changes", windows=windows)
        self._run("new_changes", changes=changes, measures=measures(context))

    def _weigh(self, changes: Step) -> Step:
        """Against chance, which needs every line of their windows."""
        snapshot = self._snapshot.of_scopes(
            self._signed.where("scope IN (SELECT scope FROM ", changes, ")")
        )
        items = items_to_search(snapshot, snapshot.step("scope_digests"))
        searched = self._step("searched_changes", changes=changes, items=items.items)
        weighed = chance.weigh(self._context, snapshot.scopes.scopes, items, searched)
        return self._step("own_changes", weighed=weighed)

    def name_itemsets(self) -> None:
        if labelled := self._context.request.label:
            self._run("relabel")
        renamed = self._step("renamed", which="true" if labelled else "name IS NULL")
        itemsets = f"{self._context.schema}._itemsets"
        self._transaction.replace_rows(itemsets, "itemset_id", self._transaction.table(renamed.sql))


def _mine(snapshot: Snapshot) -> str:
    """Names a table of the results of the snapshot's scopes."""
    request, transaction = snapshot.context.request, snapshot.transaction
    way = thui.mine if request.algorithm == "thui" else by_partition.mine
    if not (mined := way(snapshot)):
        return mine_afresh(snapshot)
    scopes, results = mined
    rest = snapshot.of_scopes(snapshot.scopes.scopes.where("scope NOT IN (FROM ", scopes, ")"))
    if transaction.has_rows(rest.scopes.scopes):
        transaction.run(f"INSERT INTO {results} BY NAME FROM {mine_afresh(rest)}")
    return results
