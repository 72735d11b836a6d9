"""Baskets, and the scopes they are mined in: all the data, or each group or window of it."""

from fractions import Fraction

from duckhui.errors import OptionError
from duckhui.plan.pipeline import literal
from duckhui.plan.sales import Sales
from duckhui.plan.units import BEYOND_ANY_TOTAL

NO_THRESHOLD = 1 - BEYOND_ANY_TOTAL


def add_basket_sums(sales: Sales, more: str = "") -> None:
    """_hui_basket_sums: one row for each basket, with `more` aggregates of its lines."""
    pipeline = sales.pipeline
    if not sales.groups:
        pipeline.add("scopes/basket_sums", stored=bool(more), more=more)
        return
    pipeline.add("scopes/basket_sums", stored=True, name="unchecked_sums", more=more)
    checks = (
        pipeline.render("scopes/group_check", group=key, name=literal(name))
        for key, name in sales.groups.items()
    )
    pipeline.add_query("basket_sums", f"FROM _hui_unchecked_sums WHERE {' AND '.join(checks)}")


def basket_order(sales: Sales, *order: str) -> str:
    return ", ".join(f"{key} ASC NULLS LAST" for key in (*sales.groups, *order))


def add_baskets(sales: Sales, relation: str, *order: str) -> None:
    """_hui_baskets: numbered so that the baskets of each group and partition are consecutive."""
    keys = basket_order(sales, *order)
    sales.pipeline.add(
        "scopes/baskets",
        stored=True,
        relation=relation,
        in_time=sales.in_time("basket"),
        order=f"ORDER BY {keys}" if keys else "",
        part=f"rank() OVER (ORDER BY {keys}) - 1" if keys else "0",
    )


def add_whole_scopes(sales: Sales) -> None:
    """One scope for each group, or one for everything."""
    add_basket_sums(sales)
    add_baskets(sales, "_hui_basket_sums")
    sales.pipeline.add_query("parts", "SELECT DISTINCT part FROM _hui_baskets")
    sales.pipeline.add("scopes/extents")
    add_scopes(sales)


def add_scopes(sales: Sales) -> None:
    """_hui_scopes: each of _hui_extents with its thresholds."""
    sales.pipeline.add(
        "scopes/scopes", stored=True, min_units=min_units(sales), min_count=min_count(sales)
    )


def min_units(sales: Sales) -> str:
    """Needs a scope's `total` and _hui_scale's columns."""
    request, thresholds = sales.request, []
    if request.min_utility:
        thresholds.append(sales.units.at_least(request.min_utility))
    if request.min_share:
        otherwise = str(BEYOND_ANY_TOTAL)
        if not sales.groups and request.slide is None:
            otherwise = sales.pipeline.render("scopes/no_total", total=sales.units.decode("total"))
        share = _part_of("total", request.min_share)
        thresholds.append(f"CASE WHEN total > 0 THEN {share} ELSE {otherwise} END")
    if len(thresholds) == 2:
        return f"greatest({', '.join(thresholds)})::BIGINT"
    return f"({thresholds[0] if thresholds else NO_THRESHOLD})::BIGINT"


def min_count(sales: Sales) -> str:
    """Needs a scope's `basket_count`."""
    support = sales.request.min_support or Fraction(1)
    return f"({_part_of('basket_count', support) if support < 1 else int(support)})::BIGINT"


def _part_of(whole: str, fraction: Fraction) -> str:
    """Rounded up, and in integers: 0.28 of 25 is 7, where doubles give a little more."""
    numerator, denominator = fraction.limit_denominator(10**19).as_integer_ratio()
    return f"greatest(1, ({whole}::HUGEINT * {numerator} + {denominator - 1}) // {denominator})"


def check_group_names(sales: Sales, taken: set[str]) -> None:
    for name in sales.groups.values():
        if name.casefold() in taken:
            raise OptionError(
                f"group_by column {name!r} has the name of a result column: rename it in the source."
            )
