"""THUI-Mine for a stream: the plan of hui_windows, on counts that earlier refreshes stored."""

from duckhui.plan import counting, thui
from duckhui.plan.steps import Step, step
from duckhui.store.stream import counts
from duckhui.store.stream.search import Snapshot


def mine(snapshot: Snapshot) -> str:
    """Names a table of the results."""
    transaction, context, scopes = snapshot.transaction, snapshot.context, snapshot.scopes
    thui.check_options(context.request, "thui")
    keep, schema = transaction.keep, context.schema
    digests, items = snapshot.step("scope_digests"), snapshot.step("items", wanted="true")
    new = keep(digests.where(f"digest NOT IN (FROM {schema}._paired)"))
    _count_partitions(snapshot, items, new)
    singles = keep(step("thui.singles", *scopes, snapshot.step("item_counts", digests)))
    pair_twus = snapshot.step("pair_twus", digests)
    pairs, ordinals = thui.cumulative_filter(context, scopes, singles, pair_twus)
    pairs = keep(pairs)
    transaction.run(f"DELETE FROM {schema}._filter")
    transaction.run(snapshot.step("new_filter", pairs, ordinals).sql)
    newest = f"SELECT max(window_slot) FROM {schema}._filter"
    transaction.run(f"DELETE FROM {schema}._filter WHERE window_slot < ({newest})")
    pairs = keep(snapshot.step("confirmed_pairs", pairs, pair_twus))
    candidates = thui.candidates_from(context, pairs)
    bounds = keep(snapshot.step("pair_bounds", candidates, pairs, near=counts.NEAR))
    totals = counts.promising_totals(snapshot, bounds, thui.LOOKUP_LIMIT)
    counted = step("thui.counted", singles, totals)
    return transaction.table(thui.found(context, scopes, items, counted).sql)


def _count_partitions(snapshot: Snapshot, items: Step, new: Step) -> None:
    """Store their item and pair counts. Of all items, as any may be promising later."""
    run, keep, schema = snapshot.transaction.run, snapshot.transaction.keep, snapshot.context.schema
    lines = keep(snapshot.lines_of(new))
    run(snapshot.step("new_items", relation=lines).sql)
    basket_items = keep(counting.basket_items(step("search.numbered_lines", items, lines=lines)))
    positive_units = ", sum(greatest(low.units, 0) + greatest(high.units, 0)) AS positive_units"
    pair_twus = thui.pair_twus(snapshot.context, basket_items, positive_units)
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
