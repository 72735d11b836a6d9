"""Exact counts of given itemsets, in SQL. Scores, rules, changes and candidates all use these."""

from typing import NamedTuple

from duckhui.plan.pipeline import Pipeline, limit_error
from duckhui.plan.sales import Sales

STEPS = (
    *("candidates", "sets", "candidate_parts", "asked", "cells", "rarities", "anchors", "wanted"),
    *("affordable", "marked", "leads", "confirmed", "matches", "other_cells", "other_units"),
    *("anchor_counts", "counts"),
)
# For the coalesce, see sql/counting/anchored.sql.
USED_BY_SETS = "coalesce(item_id IN (SELECT unnest(items) FROM _hui_sets), false)"


class LookupLimit(NamedTuple):
    """How many times counting may look an item up in a basket, and the error beyond that."""

    lookups: str
    message: str


MEASURING = LookupLimit(
    "500_000_000",
    "Counting these itemsets would look up more than 500 million basket lines: "
    "ask for fewer or shorter ones, such as with top_k or max_length.",
)


def add_cells(pipeline: Pipeline, wanted: str = USED_BY_SETS) -> None:
    pipeline.add("counting/cells", stored=True, wanted=wanted)
    pipeline.add("counting/rarities", stored=True)


def add_counting(
    sales: Sales, pipeline: Pipeline, budget: LookupLimit = MEASURING, *, with_members: bool = False
) -> None:
    """From _hui_sets, _hui_asked and _hui_cells to _hui_counts."""
    in_time = sales.in_time("set_id, hit.basket_id")
    pipeline.add("counting/anchors", stored=True)
    pipeline.add("counting/wanted", stored=True)
    pipeline.add(
        "counting/affordable",
        stored=True,
        anchored=pipeline.render("counting/anchored", least_size=3, lows="_hui_cells", more=""),
        most_lookups=budget.lookups,
        message=limit_error(budget.message),
    )
    pipeline.add("counting/marked")
    anchored = pipeline.render("counting/anchored", least_size=2, lows="_hui_marked", more=", held")
    pipeline.add("counting/leads", stored=True, anchored=anchored, in_time=in_time)
    pipeline.add("counting/confirmed", stored=True, in_time=in_time)
    pipeline.add("counting/matches")
    pipeline.add("counting/other_cells", in_time=in_time)
    pipeline.add("counting/other_units", stored=with_members)
    pipeline.add("counting/anchor_counts", stored=with_members)
    pipeline.add("counting/counts")
    if with_members:
        pipeline.add("counting/member_units")
        pipeline.add("counting/basket_units")
        pipeline.add("counting/supports")


def add_candidate_sets(pipeline: Pipeline) -> None:
    """From _hui_candidates (scope, items) to the _hui_sets and _hui_asked that count them."""
    pipeline.add("counting/candidate_sets", stored=True, name="sets")
    pipeline.add("counting/candidate_parts", stored=True)
    pipeline.add_query("asked", "SELECT DISTINCT set_id, part FROM _hui_candidate_parts")


def scope_totals(pipeline: Pipeline, counts: str = "_hui_counts") -> str:
    """A query for each of _hui_candidates with its units, support and TWU."""
    return pipeline.render("counting/scope_totals", counts=counts)
