"""Baskets, and the scopes they are mined in: all the data, or each group or window of it."""

from fractions import Fraction
from typing import NamedTuple

from duckhui.engine.quoting import literal
from duckhui.mining.objectives.average import ONE
from duckhui.plan.context import PlanContext
from duckhui.plan.input.units import BEYOND_ANY_TOTAL
from duckhui.plan.steps import Keep, Step, render, unkept
from duckhui.request.options import option_of

NO_THRESHOLD = 1 - BEYOND_ANY_TOTAL


class Scopes(NamedTuple):
    scopes: Step
    parts: Step
    scope_parts: Step


def whole_scopes(context: PlanContext) -> tuple[Step, Scopes]:
    """The numbered baskets, and one scope for each group or one for everything."""
    baskets = number_baskets(context, basket_sums(context))
    extents, parts = context.step("scopes.extents", baskets), context.step("scopes.parts", baskets)
    return baskets, scopes_of(context, extents, parts)


def basket_sums(context: PlanContext, more: str = "") -> Step:
    """One row for each basket, with `more` aggregates of its lines."""
    sums = context.step("scopes.basket_sums", more=more).materialized_if(bool(more))
    for key, name in context.groups.items():
        named = literal(f"{option_of(key)} column {name}")
        sums = context.step("scopes.checked_sums", group=key, name=named, basket_sums=sums)
    return sums


def ascending(*keys: str) -> str:
    return ", ".join(f"{key} ASC NULLS LAST" for key in keys)


def number_baskets(context: PlanContext, sums: Step, *order: str) -> Step:
    """Numbered so that the baskets of each group and partition are consecutive."""
    keys = ascending(*context.groups, *order)
    by, part = (f"ORDER BY {keys}", f"rank() OVER (ORDER BY {keys}) - 1") if keys else ("", "0")
    return context.step("scopes.baskets", basket_sums=sums, order=by, part=part)


def scopes_of(context: PlanContext, extents: Step, parts: Step, keep: Keep = unkept) -> Scopes:
    scopes = keep(context.step("scopes.scopes", extents, **thresholds(context)))
    return Scopes(scopes, parts, keep(context.step("scopes.scope_parts", scopes, parts=parts)))


def thresholds(context: PlanContext) -> dict[str, str]:
    """A scope's, from its `total` and `basket_count` and the columns of `scale`."""
    support = context.request.min_support or Fraction(1)
    min_count = _part_of("basket_count", support) if support < 1 else int(support)
    own = {
        "min_units": _min_units(context),
        "min_count": min_count,
        "min_fraction": _min_fraction(context),
    }
    return {name: f"({text})::BIGINT" for name, text in own.items()}


def _min_units(context: PlanContext) -> str:
    request, least = context.request, []
    if request.min_utility:
        least.append(context.units.at_least(request.min_utility))
    if request.min_share:
        otherwise = str(BEYOND_ANY_TOTAL)
        if not context.groups and request.slide is None:
            otherwise = render(context.load("scopes.no_total"))
        share = _part_of("total", request.min_share)
        least.append(f"CASE WHEN total > 0 THEN {share} ELSE {otherwise} END")
    return f"greatest({', '.join(least)})" if least else str(NO_THRESHOLD)


def _min_fraction(context: PlanContext) -> str:
    """An average can lie between two units. See `objectives/average.py`."""
    request, least = context.request, ["0"]
    if request.measure != "average":
        return "0"
    if request.min_utility:
        least.append(context.units.at_least(request.min_utility, ONE))
    if request.min_share:
        numerator, denominator = _ratio(request.min_share)
        product = f"greatest(total, 0)::HUGEINT * {numerator}"
        rest = f"({product} % {denominator} * {ONE} + {denominator - 1}) // {denominator}"
        least.append(f"{product} // {denominator} * {ONE} + {rest}")
    return f"greatest({', '.join(least)}) % {ONE}"


def _ratio(fraction: Fraction) -> tuple[int, int]:
    """Small enough for any total times it to fit a HUGEINT."""
    return fraction.limit_denominator(10**19).as_integer_ratio()


def _part_of(whole: str, fraction: Fraction) -> str:
    """Rounded up, and in integers: 0.28 of 25 is 7, where doubles give a little more."""
    numerator, denominator = _ratio(fraction)
    return f"greatest(1, ({whole}::HUGEINT * {numerator} + {denominator - 1}) // {denominator})"
