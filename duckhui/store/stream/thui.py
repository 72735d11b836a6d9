"""THUI-Mine for a stream: the plan of hui_windows, on counts that earlier refreshes stored."""

from duckhui.plan import candidates
from duckhui.plan.mine import add_algorithm
from duckhui.plan.sales import Sales
from duckhui.store.stream.counts import NEAR, Counter, add_own_cells
from duckhui.store.stream.search import PARTS_OF_SCOPES
from duckhui.store.stream.survey import Survey
from duckhui.store.workbench import Workbench


def mine(bench: Workbench, sales: Sales, schema: str, survey: Survey, counter: Counter) -> str:
    """Names a table of the results."""
    _count_new_partitions(bench, sales, schema, survey)
    sales = sales.copy()
    pipeline = sales.pipeline
    pipeline.add_query("items", f"SELECT item, item_id FROM {schema}._items")
    add_algorithm(sales, "thui")
    known = f"(SELECT part, digest FROM _hui_digests WHERE part IN ({PARTS_OF_SCOPES}))"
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
    newest = f"SELECT max(window_slot) FROM {schema}._filter"
    bench.run(f"DELETE FROM {schema}._filter WHERE window_slot < ({newest})")
    pairs = bench.table(pipeline.render("stream/confirmed_pairs"), pipeline)
    pipeline.add_query("pairs", f"SELECT scope, [low, high] AS items FROM {pairs}")
    promising = bench.table(pipeline.render("stream/promising", pairs=pairs, near=NEAR), pipeline)
    totals = counter.totals_of_hopeful(promising, candidates.BUDGET)
    pipeline.add_query("longer_totals", f"FROM {totals}")
    return bench.table("FROM _hui_found", pipeline)


def _count_new_partitions(bench: Workbench, sales: Sales, schema: str, survey: Survey) -> None:
    """Store the item and pair counts of the partitions that the state lacks."""
    new = bench.table(
        f"SELECT part, digest FROM _hui_digests ANTI JOIN {schema}._paired USING (digest) "
        f"WHERE part IN ({PARTS_OF_SCOPES})",
        sales.pipeline,
    )
    sales = survey.restricted(sales, f"SELECT part FROM {new}")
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
