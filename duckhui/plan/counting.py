"""Exact counts of given itemsets, in SQL. Scores, rules, changes and candidates all use these."""

from duckhui.plan.pipeline import Pipeline
from duckhui.plan.sales import Sales

USED_BY_SETS = "item_id IN (SELECT unnest(items) FROM _hui_sets)"


def add_cells(sales: Sales, wanted: str = USED_BY_SETS) -> None:
    sales.pipeline.add("counting/cells", stored=True, wanted=wanted)
    sales.pipeline.add("counting/rarities")


def add_counting(
    sales: Sales, pipeline: Pipeline | None = None, *, with_members: bool = False, guard: str = ""
) -> None:
    """From _hui_sets, _hui_asked and _hui_cells to _hui_matches and _hui_counts.

    `guard` is a condition on the work ahead, which may read _hui_anchors.
    """
    pipeline = pipeline or sales.pipeline
    in_time = sales.in_time("set_id, basket_id")
    pipeline.add("counting/anchors", stored=True)
    pipeline.add("counting/leads", stored=True, in_time=in_time + guard)
    pipeline.add("counting/matches", stored=with_members, in_time=in_time)
    pipeline.add("counting/counts")
    if with_members:
        pipeline.add("counting/member_units")
        pipeline.add("counting/supports")
