"""Counting for a stream, where a partition's count of an itemset is made only once."""

from duckhui.plan import counting
from duckhui.plan.pipeline import Pipeline
from duckhui.plan.sales import Sales
from duckhui.store.stream.survey import Survey
from duckhui.store.workbench import Workbench

# An itemset whose bound is this near the threshold is counted in each partition that is read
# anyway. If it reaches the threshold later, the old partitions need not be read again.
NEAR = 0.9


def add_own_cells(pipeline: Pipeline, schema: str, wanted: str) -> None:
    """_hui_cells, under the stream's own item numbers."""
    pipeline.add_query("items", f"SELECT item, item_id FROM {schema}._items WHERE {wanted}")
    pipeline.add("search/coded")
    counting.add_cells(pipeline, "true")


class Counter:
    def __init__(self, bench: Workbench, sales: Sales, schema: str, survey: Survey) -> None:
        self._bench, self._sales, self._schema, self._survey = bench, sales, schema, survey

    def count(self, candidates: str) -> Pipeline:
        """From a table of (scope, items) to a plan with _hui_known_counts for all their parts."""
        pipeline = self._plan(candidates)
        self._count(pipeline, pipeline.render("stream/uncounted"), counting.MEASURING)
        return pipeline

    def totals(self, candidates: str) -> str:
        """A table of these (scope, items) with their units, support and TWU."""
        return self._totals(self.count(candidates))

    def totals_of_hopeful(self, bounded: str, budget: counting.LookupLimit) -> str:
        """As `totals`, for the rows of a table whose `bound` reaches their `min_units`."""
        hopeful = self._plan(f"(FROM {bounded} WHERE bound >= min_units)")
        parts = f"SELECT DISTINCT part FROM ({hopeful.render('stream/uncounted')})"
        near = self._plan(bounded)
        asked = f"FROM ({near.render('stream/uncounted')}) WHERE part IN "
        self._count(near, f"{asked} (FROM {self._bench.table(parts, hopeful)})", budget)
        return self._totals(hopeful)

    def _plan(self, candidates: str) -> Pipeline:
        pipeline = self._sales.pipeline.copy()
        pipeline.add_query("candidates", f"SELECT scope, items FROM {candidates}")
        counting.add_candidate_sets(pipeline)
        self._bench.keep(pipeline, "sets")
        pipeline.add("stream/known_counts")
        return pipeline

    def _totals(self, pipeline: Pipeline) -> str:
        return self._bench.table(counting.scope_totals(pipeline, "_hui_known_counts"), pipeline)

    def _count(self, pipeline: Pipeline, wanted: str, budget: counting.LookupLimit) -> None:
        """Store a count for each (set_id, part) of a query."""
        bench = self._bench
        asked = bench.table(wanted, pipeline)
        if not bench.value(f"SELECT count(*) FROM {asked}"):
            return
        sales = self._survey.restricted(self._sales, f"SELECT part FROM {asked}")
        fresh = sales.pipeline
        sets = f"FROM _hui_sets WHERE set_id IN (SELECT set_id FROM {asked})"
        fresh.add_query("sets", f"FROM {bench.table(sets, pipeline)}")
        fresh.add_query("asked", f"FROM {asked}")
        add_own_cells(fresh, self._schema, counting.USED_BY_SETS)
        counting.add_counting(sales, fresh, budget, with_members=True)
        items = bench.table("FROM _hui_items", fresh)
        fresh.add_query("items", f"FROM {items}")
        # Few lines have these items, so drop the rest before they are matched to baskets.
        sales.narrow(f"coalesce(item IN (SELECT item FROM {items}), false)")
        # In tables, DuckDB sees their true sizes and hashes the smaller side of each join.
        bench.keep(
            fresh, "cells", "rarities", "anchors", "wanted", "affordable", "leads", "confirmed"
        )
        bench.run(fresh.render("stream/new_counts"), fresh)
