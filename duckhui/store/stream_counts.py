"""Counting for a stream, where a partition's count of an itemset is made only once."""

from duckhui.plan import counting
from duckhui.plan.items import add_keyed
from duckhui.plan.pipeline import Pipeline
from duckhui.plan.sales import Sales
from duckhui.store.workbench import Workbench


def restricted(bench: Workbench, sales: Sales, parts: str) -> Sales:
    """A copy of the plan whose _hui_keyed has only the lines of the parts in this query."""
    sales = sales.copy()
    baskets = bench.table(f"FROM _hui_baskets WHERE part IN ({parts})", sales.pipeline)
    add_keyed(sales, baskets, stored=False)
    return sales


def add_own_cells(pipeline: Pipeline, schema: str, wanted: str) -> None:
    """_hui_cells, under the stream's own item numbers."""
    pipeline.add_query("items", f"SELECT item, item_id FROM {schema}._items WHERE {wanted}")
    pipeline.add("search/coded")
    counting.add_cells(pipeline, "true")


class Counter:
    def __init__(self, bench: Workbench, sales: Sales, schema: str) -> None:
        self._bench, self._sales, self._schema = bench, sales, schema
        # THUI-Mine keeps its counts for the next refresh. The search has no use for them.
        self.table = f"{schema}._counts"
        if sales.request.algorithm != "thui":
            self.table = bench.table(f"FROM {self.table} LIMIT 0")

    def count(self, candidates: str, budget: counting.Budget = counting.MEASURING) -> Pipeline:
        """From a table of (scope, items) to a plan with _hui_known_counts for all their parts."""
        bench, pipeline = self._bench, self._sales.pipeline.copy()
        pipeline.add_query("candidates", f"SELECT scope, items FROM {candidates}")
        counting.add_candidate_sets(pipeline)
        bench.keep(pipeline, "sets")
        asked = bench.table(pipeline.render("stream/uncounted", counts=self.table), pipeline)
        if bench.value(f"SELECT count(*) FROM {asked}"):
            sales = restricted(bench, self._sales, f"SELECT part FROM {asked}")
            fresh = sales.pipeline
            sets = f"FROM _hui_sets WHERE set_id IN (SELECT set_id FROM {asked})"
            fresh.add_query("sets", f"FROM {bench.table(sets, pipeline)}")
            fresh.add_query("asked", f"FROM {asked}")
            # Few lines have these items, so drop the rest before they are matched to baskets.
            items = bench.table(
                f"SELECT item FROM {self._schema}._items WHERE {counting.USED_BY_SETS}", fresh
            )
            lines = fresh.render("input/lines", units=sales.units.encode())
            fresh.add_query("lines", f"{lines} WHERE coalesce(item IN (FROM {items}), false)")
            add_own_cells(fresh, self._schema, counting.USED_BY_SETS)
            counting.add_counting(sales, fresh, budget, with_members=True)
            # In tables, DuckDB sees their true sizes and hashes the smaller side of each join.
            bench.keep(
                fresh, "items", "cells", "anchors", "wanted", "affordable", "leads", "matches"
            )
            bench.run(fresh.render("stream/new_counts", counts=self.table), fresh)
        pipeline.add("stream/known_counts", counts=self.table)
        return pipeline

    def totals(self, candidates: str, budget: counting.Budget = counting.MEASURING) -> str:
        """A table of these (scope, items) with their units, support and TWU."""
        pipeline = self.count(candidates, budget)
        return self._bench.table(counting.scope_totals(pipeline, "_hui_known_counts"), pipeline)
