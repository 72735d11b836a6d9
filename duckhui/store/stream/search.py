"""Searching a stream's windows or partitions, for itemsets under the stream's own item numbers."""

from duckhui.plan.items import add_items
from duckhui.plan.mine import add_algorithm
from duckhui.plan.sales import Sales
from duckhui.store.stream.survey import Survey
from duckhui.store.workbench import Workbench

PARTS_OF_SCOPES = "SELECT part FROM _hui_scope_parts SEMI JOIN _hui_scopes USING (scope)"


def with_scopes(bench: Workbench, sales: Sales, scopes: str) -> Sales:
    """A copy of the plan that mines the scopes of this query."""
    sales = sales.copy()
    sales.pipeline.add_query("scopes", f"FROM {bench.table(scopes, sales.pipeline)}")
    return sales


def mine_afresh(bench: Workbench, sales: Sales, survey: Survey) -> str:
    """The plan of hui_windows, on the lines of its scopes alone. Names a table of the results."""
    return own_results(bench, plan_search(bench, sales, survey, PARTS_OF_SCOPES))


def plan_search(bench: Workbench, sales: Sales, survey: Survey, parts: str) -> Sales:
    sales = survey.restricted(sales, parts)
    bench.keep(sales.pipeline, "keyed")
    add_items(sales)
    bench.keep(sales.pipeline, "items")
    add_algorithm(sales, sales.request.algorithm)
    return sales


def own_results(bench: Workbench, sales: Sales) -> str:
    pipeline = sales.pipeline
    bench.keep(pipeline, "found")
    used = "(FROM _hui_items WHERE item_id IN (SELECT unnest(items) FROM _hui_found))"
    bench.run(pipeline.render("stream/new_items", relation=used), pipeline)
    return bench.table(pipeline.render("stream/renumbered"), pipeline)
