"""The short plan for hui_mine, when baskets have integer keys and there are no groups.

Other plans group and join the lines to number their baskets, and get TWU on the way. Here nothing
needs that, and the search finds the hopeless items faster than SQL would.
"""

from duckhui.plan import coui
from duckhui.plan.binder import is_integer
from duckhui.plan.items import add_dictionary
from duckhui.plan.pipeline import limit_error
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import min_count, min_units

_KEYS = ("INTEGER", "BIGINT")  # the types that the search can number
_TOO_WIDE = ("UBIGINT", "HUGEINT", "UHUGEINT")
_SCALE = ", coalesce(any_value(decimals), 0) AS decimals, coalesce(any_value(factor), 1) AS factor"
_FIRST_CURE = "try algorithm := 'coui', which drops hopeless items first, "


def applies(sales: Sales) -> bool:
    has_keys = is_integer(sales.types["basket"]) and sales.types["basket"] not in _TOO_WIDE
    return has_keys and not sales.groups and sales.request.algorithm == "auto"


def add_search(sales: Sales) -> bool:
    """_hui_found, with the total and the scale on each row. Returns whether its items are spelled."""
    request, pipeline = sales.request, sales.pipeline
    if sales.types["item"] in _KEYS and not request.label:
        spelled = True
        slots = coui.search_slots(sales, spelled) | {
            "lines": "_hui_lines",
            "item": "item",
            "dictionary": "NULL",
            "required": f"{sales.naming.values('containing', request.containing)}::BIGINT[]",
        }
    else:
        pipeline.add("search/every_item", stored=True, name="items")
        add_dictionary(sales)
        spelled = coui.can_spell(sales)
        slots = coui.search_slots(sales, spelled) | {
            "lines": "_hui_lines JOIN _hui_items USING (item)",
            "item": "item_id",
        }
    by_fraction = 0 < (request.min_support or 0) < 1
    pipeline.inline("scale")  # Only _hui_lines reads it.
    pipeline.add(
        "search/searched_whole",
        stored=False,
        name="searched",
        basket="basket" if sales.types["basket"] in _KEYS else "basket::BIGINT",
        more=_SCALE * (not sales.units.is_whole)
        + ", count(DISTINCT basket) AS basket_count" * by_fraction,
        min_units=min_units(sales),
        min_count=min_count(sales),
        too_large=limit_error(coui.too_large(sales, _FIRST_CURE)),
        **slots,
    )
    pipeline.add_answer("found", "_hui_searched", more=", * EXCLUDE (answer)")
    return spelled
