"""Mining the windows of a stream that have changed. Each function names a table of the results."""

from duckhui.plan import candidates
from duckhui.plan.items import add_items
from duckhui.plan.mine import add_algorithm, within_max_results
from duckhui.plan.sales import Sales
from duckhui.store.stream_counts import Counter, add_own_cells, restricted
from duckhui.store.workbench import Workbench

_TOUCHED_PARTS = "SELECT part FROM _hui_scope_parts JOIN _hui_touched USING (scope)"


def _on_touched_scopes(bench: Workbench, sales: Sales) -> Sales:
    sales = sales.copy()
    scopes = bench.table("FROM _hui_today SEMI JOIN _hui_touched USING (scope)", sales.pipeline)
    sales.pipeline.add_query("scopes", f"FROM {scopes}")
    return sales


def mine_afresh(bench: Workbench, sales: Sales) -> str:
    """The plan of hui_windows, on the lines of the touched windows."""
    sales = restricted(bench, _on_touched_scopes(bench, sales), _TOUCHED_PARTS)
    pipeline = sales.pipeline
    bench.keep(pipeline, "keyed")
    add_items(sales)
    bench.keep(pipeline, "items")
    add_algorithm(sales, sales.request.algorithm)
    bench.keep(pipeline, "found")
    used = "(FROM _hui_items WHERE item_id IN (SELECT unnest(items) FROM _hui_found))"
    bench.run(pipeline.render("stream/new_items", relation=used), pipeline)
    return bench.table(pipeline.render("stream/renumbered"), pipeline)


def mine_by_thui(bench: Workbench, sales: Sales, schema: str, counter: Counter) -> str:
    """The plan of hui_windows, with its counts by partition read from the stream's state."""
    _count_new_partitions(bench, sales, schema)
    sales = _on_touched_scopes(bench, sales)
    pipeline = sales.pipeline
    pipeline.add_query("items", f"SELECT item, item_id FROM {schema}._items")
    add_algorithm(sales, "thui")
    known = f"(SELECT part, digest FROM _hui_digests WHERE part IN ({_TOUCHED_PARTS}))"
    pipeline.add_query(
        "item_counts",
        "SELECT part, items[1] AS item_id, support, units, twu "
        f"FROM {schema}._counts JOIN {known} USING (digest) WHERE len(items) = 1 AND support > 0",
    )
    pipeline.add_query(
        "pair_twus",
        f"SELECT part, low, high, twu, gain FROM {schema}._pair_twus JOIN {known} USING (digest)",
    )
    bench.keep(pipeline, "singles", "cumulative_filter")
    bench.run(f"DELETE FROM {schema}._filter")
    bench.run(pipeline.render("stream/new_filter", twu=sales.units.decode("twu")), pipeline)
    pairs = bench.table(pipeline.render("stream/confirmed_pairs"), pipeline)
    pipeline.add_query("pairs", f"SELECT scope, [low, high] AS items FROM {pairs}")
    promising = bench.table(pipeline.render("stream/promising", pairs=pairs), pipeline)
    totals = counter.totals(promising, candidates.BUDGET)
    pipeline.add_query("longer_totals", f"FROM {totals}")
    return bench.table(f"FROM _hui_found WHERE {within_max_results(sales, '_hui_found')}", pipeline)


def _count_new_partitions(bench: Workbench, sales: Sales, schema: str) -> None:
    """Store the item and pair counts of the partitions that the state lacks."""
    new = bench.table(
        f"SELECT part, digest FROM _hui_digests ANTI JOIN {schema}._paired USING (digest) "
        f"WHERE part IN ({_TOUCHED_PARTS})",
        sales.pipeline,
    )
    sales = restricted(bench, sales, f"SELECT part FROM {new}")
    pipeline = sales.pipeline
    bench.keep(pipeline, "keyed")
    bench.run(pipeline.render("stream/new_items", relation="_hui_keyed"), pipeline)
    add_own_cells(pipeline, schema, "true")
    bench.keep(pipeline, "cells")
    pipeline.add("candidates/item_counts")
    gain = ", sum(greatest(low.units, 0) + greatest(high.units, 0)) AS gain"
    candidates.add_pair_twus(sales, "_hui_cells", gain)  # Any item may be hopeful later.
    bench.run(f"DELETE FROM {schema}._counts WHERE digest IN (SELECT digest FROM {new})")
    for table, columns, step in (
        ("_counts", "[item_id], units, support, twu, [units]", "_hui_item_counts"),
        ("_pair_twus", "low, high, twu, gain", "_hui_pair_twus"),
    ):
        rows = f"SELECT digest, {columns} FROM {step} JOIN {new} USING (part)"
        bench.run(f"INSERT INTO {schema}.{table} {rows}", pipeline)
    bench.run(f"INSERT INTO {schema}._paired SELECT digest FROM {new}")


def retire_old_partitions(bench: Workbench, sales: Sales, schema: str) -> None:
    each_group = f"PARTITION BY {', '.join(sales.groups)}" if sales.groups else ""
    pipeline = sales.pipeline
    newest = bench.table(pipeline.render("stream/newest_digests", each_group=each_group), pipeline)
    for table in ("_counts", "_pair_twus", "_paired"):
        bench.run(f"DELETE FROM {schema}.{table} WHERE digest NOT IN (FROM {newest})")
    bench.run(
        f"DELETE FROM {schema}._filter WHERE window_slot < (SELECT max(window_slot) FROM {schema}._filter)"
    )
