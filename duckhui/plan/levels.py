"""Counting candidates level by level, each from the occurrences of the two sets it was joined from.

Two-Phase keeps the sets whose TWU reaches the threshold. THUI-Mine starts from its filter's pairs,
and keeps the sets whose utility and remaining utility reach it.
"""

from typing import NamedTuple

from duckhui.engine.quoting import limit_error
from duckhui.plan.context import PlanContext
from duckhui.plan.cumulative_filter import Quotas, survivors
from duckhui.plan.scopes.baskets import Scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import Nested, Part, Step, load, sql, step
from duckhui.runtime.budget import TOO_MANY_CANDIDATES

MOST_OCCURRENCES, _MORE_PER_LINE = 50_000_000, 20  # to try in one level beyond the pairs


class FirstLevel(NamedTuple):
    singles: Step
    ranks: Step
    basket_items: Step  # of the promising items
    sizes: Step


class Levels(NamedTuple):
    counted: Step
    generated: Step


class _Remaining(NamedTuple):
    """What THUI-Mine adds to the counting."""

    with_remaining: Step
    ranked_pairs: Step
    quotas: Quotas


def by_twu(context: PlanContext, scopes: Scopes, first: FirstLevel, can_pair: Part) -> Levels:
    singles = step("levels.all_singles", *first, can_pair=can_pair)
    return _levels(context, scopes, first, singles, None)


def by_remaining_utility(
    context: PlanContext,
    scopes: Scopes,
    first: FirstLevel,
    lines: Step,
    pairs: Step,
    quotas: Quotas,
) -> Levels:
    """Of the itemsets whose item of lowest rank makes one of `pairs` with each of the others."""
    pairs = step("levels.ranked_pairs", *first, pairs=pairs)
    singles = step("levels.paired_singles", pairs)
    return _levels(context, scopes, first, singles, _Remaining(lines, pairs, quotas))


def _levels(
    context: PlanContext, scopes: Scopes, first: FirstLevel, singles: Step, thui: _Remaining | None
) -> Levels:
    def stage(name: str, *inputs: Step, **slots: Part) -> Step:
        return context.step(f"levels.{name}", *scopes, *inputs, **first._asdict(), **slots)

    promising = stage("first_promising", first=singles)
    lines = stage("subtree_lines", thui.with_remaining) if thui else stage("twu_lines")
    occurrences = stage("first_occurrences", promising, lines=lines)
    level = stage("level", promising=promising, occurrences=occurrences, tally="")

    previous = stage("previous")
    prefixes = stage("prefixes", previous)
    limit = {"most": MOST_OCCURRENCES, "more_per_line": _MORE_PER_LINE}
    affordable = stage("affordable", previous, message=limit_error(TOO_MANY_CANDIDATES), **limit)
    call = stage("extended", prefixes, least_length=2 if thui else 1, is_apriori=not thui)
    candidates = answer("candidates", call).materialized_if(True)

    def joined(earlier: Step, least_family: int = 0, more: str = "") -> Step:
        slots: dict[str, Part] = {"earlier": earlier, "least_family": least_family, "more": more}
        return stage("joined_occurrences", previous, affordable, **slots)

    if thui:
        bounds = stage("bounds", joined(previous, least_family=2**32))
        reached = survivors(context, thui.quotas, bounds, confirms="true")
        candidates = stage("within_reach", candidates, reached)
        candidates = stage("with_pairs", thui.ranked_pairs, prefixes, candidates=candidates)

    parts = stage("candidate_parts", candidates=candidates)
    if thui:
        earlier = stage("with_candidates", previous, candidates=candidates)
        occurrences = stage("occurrences", joined(earlier, more=", remaining"), parts)
        occurrences = stage("with_remaining", occurrences)
    else:
        occurrences = stage("occurrences", joined(previous), parts)
    counts = stage("counts", occurrences=occurrences, local="local_utility" if thui else "bound")
    totals = stage("totals", parts, counts, min_count="min_count" if thui else 1)
    promising = stage("promising", totals, prefixes, max_length=context.request.lengths[1])
    tally = load("levels.tally", prefixes, candidates=candidates)
    next_level = stage("level", promising, occurrences=occurrences, tally=tally)

    levels = stage("levels", level, next_level=Nested(sql("FROM ", next_level), previous))
    return Levels(stage("counted", levels), stage("generated", levels))
