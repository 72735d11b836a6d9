"""Exact counts of given itemsets, in SQL. Streams and the scan reduction use these."""

from typing import NamedTuple

from duckhui.engine.quoting import limit_error
from duckhui.plan.context import PlanContext
from duckhui.plan.steps import Keep, Part, Step, load, sql, step, unkept


class LookupLimit(NamedTuple):
    """How many times counting may look an item up in a basket, and the error beyond that."""

    lookups: int
    more_per_line: int
    message: str


MEASURING = LookupLimit(
    500_000_000,
    20,
    "Counting these itemsets would look up too many basket lines: "
    "ask for fewer or shorter ones, such as with top_k or max_length.",
)


class Counts(NamedTuple):
    counts: Step
    member_units: Step


class Candidates(NamedTuple):
    sets: Step
    candidate_parts: Step
    asked: Step


def basket_items(numbered_lines: Step) -> Step:
    return step("counting.basket_items", numbered_lines)


def of_sets(basket_items: Step, sets: Step) -> Step:
    return basket_items.where(load("counting.is_in_sets", sets=sets)).materialized_if(True)


def count(
    context: PlanContext,
    basket_items: Step,
    sets: Step,
    asked: Step,
    limit: LookupLimit,
    *,
    with_members: bool = False,
    keep: Keep = unkept,
) -> Counts:
    """Count each of `sets` (set_id, items) in the parts that `asked` (set_id, part) gives it."""

    def stage(name: str, *inputs: Step, **slots: Part) -> Step:
        return context.step(f"counting.{name}", *inputs, basket_items=basket_items, **slots)

    ranks = keep(stage("item_ranks"))
    anchors = keep(stage("anchors", ranks, sets=sets))
    wanted = keep(stage("wanted", anchors, asked=asked))
    most = sql(
        f"{limit.lookups} + {limit.more_per_line} * (SELECT count(*) FROM ", basket_items, ")"
    )
    pairs = stage("anchor_pairs", wanted, least_size=3, lows=basket_items, more="")
    message = limit_error(limit.message)
    affordable = keep(stage("affordable", wanted, pairs, most_lookups=most, message=message))
    with_bits = stage("with_bits", ranks)
    pairs = stage("anchor_pairs", wanted, least_size=2, lows=with_bits, more=", held")
    possible = keep(stage("possible_matches", pairs, affordable))
    matches = stage("matches", possible, keep(stage("confirmed", possible, anchors)))
    others = stage("other_members", matches, anchors)
    other_units = stage("other_units", others).materialized_if(with_members)
    anchor_counts = stage("anchor_counts", matches).materialized_if(with_members)
    return Counts(
        stage("counts", anchor_counts, other_units),
        stage("member_units", anchor_counts, anchors, other_units),
    )


def candidates_of(itemsets: Part, scope_parts: Step, keep: Keep = unkept) -> Candidates:
    """From a relation of (scope, items) to the counts that it takes."""
    sets = keep(step("counting.sets", candidates=itemsets))
    parts = step("counting.candidate_parts", sets, scope_parts, candidates=itemsets)
    return Candidates(sets, parts, step("counting.asked", parts))


def totals(
    context: PlanContext, basket_items: Step, candidates: Candidates, limit: LookupLimit
) -> Step:
    """Each candidate with its units, support and TWU in its scope."""
    counted = count(context, basket_items, candidates.sets, candidates.asked, limit)
    return step("counting.totals", *candidates, counted.counts)
