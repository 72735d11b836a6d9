"""THUI-Mine for a stream: the plan of hui_windows, on counts that earlier refreshes stored."""

from duckhui.plan import counting, thui
from duckhui.plan.cumulative_filter import quotas_of
from duckhui.plan.scopes.windows import span_of
from duckhui.plan.steps import Step, sql, step
from duckhui.store.stream import counts
from duckhui.store.stream.search import Snapshot

# More than for hui_windows, since a slide counts these in the new partition only.
FEW_CANDIDATES = 1_000_000


def mine(snapshot: Snapshot) -> tuple[Step, str] | None:
    """The scopes that were mined this way and a table of their results, if candidates are few.

    Older scopes are left out, as their counts would not be kept.
    """
    thui.check_options(snapshot.context.request, "thui")
    each_group, span = snapshot.context.each_group, span_of(snapshot.context.request)
    snapshot = snapshot.of_scopes(snapshot.step("newest_scopes", each_group=each_group, span=span))
    transaction, context, scopes = snapshot.transaction, snapshot.context, snapshot.scopes
    keep, schema = transaction.keep, context.schema
    digests, items = snapshot.step("scope_digests"), snapshot.step("items", wanted="true")
    new = keep(digests.where(f"digest NOT IN (FROM {schema}._paired)"))
    _count_partitions(snapshot, items, new)
    singles = keep(step("thui.singles", *scopes, snapshot.step("item_counts", digests)))
    # As a constant, the quota is tested inside the scan.
    quota = transaction.value("SELECT coalesce(min(quota), 0) FROM ", quotas_of(scopes).quotas)
    pair_twus = keep(snapshot.step("pair_twus", digests, quota=quota))
    pairs = keep(thui.confirmed(scopes, _slide_filter(snapshot, singles, pair_twus)))
    candidates = keep(thui.scan_reduction(context, pairs, FEW_CANDIDATES))
    if transaction.has_rows(pairs) and not transaction.has_rows(candidates):
        return None
    gains = keep(snapshot.step("pair_gains", pairs, pair_twus))
    bounds = keep(snapshot.step("pair_bounds", candidates, gains, near=counts.NEAR))
    totals = counts.promising_totals(snapshot, bounds, thui.LOOKUP_LIMIT)
    results = transaction.table(thui.found(context, scopes, items, singles, totals).sql)
    return keep(Step("mined", sql("SELECT scope FROM ", scopes.scopes))), results


def _slide_filter(snapshot: Snapshot, singles: Step, pair_twus: Step) -> Step:
    """The survivors of the scopes. Those of the newest window are stored."""
    transaction, context = snapshot.transaction, snapshot.context
    quotas, is_older = quotas_of(snapshot.scopes), snapshot.step("is_older").sql
    pairs = transaction.keep(thui.cumulative_filter(context, singles, quotas, pair_twus, is_older))
    transaction.run(f"DELETE FROM {context.schema}._filter")
    transaction.run(snapshot.step("new_filter", pairs.where("NOT ", is_older), *quotas).sql)
    return pairs


def _count_partitions(snapshot: Snapshot, items: Step, new: Step) -> None:
    """Store their item and pair counts. Of all items, as any may be promising later."""
    run, keep, schema = snapshot.transaction.run, snapshot.transaction.keep, snapshot.context.schema
    lines = keep(snapshot.lines_of(new))
    run(snapshot.step("new_items", relation=lines).sql)
    basket_items = keep(counting.basket_items(step("search.numbered_lines", items, lines=lines)))
    positive_units = ", sum(greatest(low.units, 0) + greatest(high.units, 0)) AS positive_units"
    sizes = step("thui.sizes", basket_items)
    pair_twus = thui.pair_twus(snapshot.context, basket_items, sizes, positive_units)
    run(f"DELETE FROM {schema}._counts WHERE digest IN (SELECT digest FROM ", new, ")")
    for table, columns, counted in (
        (
            "_counts",
            "[item_id], units, support, twu, [units]",
            step("thui.item_counts", basket_items),
        ),
        ("_pair_twus", "low, high, twu, positive_units", pair_twus),
    ):
        insert = f"INSERT INTO {schema}.{table} SELECT digest, {columns} FROM "
        run(insert, counted, " JOIN ", new, " USING (part)")
    run(f"INSERT INTO {schema}._paired SELECT digest FROM ", new)
