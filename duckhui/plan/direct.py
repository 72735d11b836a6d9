"""The short plan for hui_mine, when baskets have integer keys and there are no groups.

Other plans group and join the lines to number their baskets, and get TWU on the way. Here nothing
needs that, and the search finds the hopeless items in a fifth of the time that SQL would.
"""

from duckhui.plan import coui
from duckhui.plan.items import add_dictionary
from duckhui.plan.pipeline import literal
from duckhui.plan.sales import Sales
from duckhui.plan.scopes import min_count, min_units

_KEY_TYPES = {
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT"), "INTEGER"),
    **dict.fromkeys(("BIGINT", "UINTEGER"), "BIGINT"),
}


def applies(sales: Sales) -> bool:
    is_auto = sales.request.algorithm == "auto"
    return is_auto and not sales.groups and sales.types["basket"] in _KEY_TYPES


def add_search(sales: Sales) -> bool:
    """_hui_found, with the total and the scale on each row. Returns whether it has the items
    themselves, and not their numbers."""
    request, pipeline = sales.request, sales.pipeline
    if sales.types["item"] in ("INTEGER", "BIGINT") and not request.label:
        spelled, lines, item = True, "_hui_lines", "item"
        slots = coui.search_slots(sales, spelled) | {
            "dictionary": "NULL::INTEGER",
            "required": f"{sales.item_list('containing', request.containing)}::BIGINT[]",
        }
    else:
        pipeline.add("search/every_item", stored=True, name="items")
        add_dictionary(sales)
        spelled, lines, item = (
            coui.can_spell(sales),
            "_hui_lines JOIN _hui_items USING (item)",
            "item_id",
        )
        slots = coui.search_slots(sales, spelled)
    by_fraction = request.min_support is not None and request.min_support < 1
    cure = "try algorithm := 'coui', which drops hopeless items first, "
    pipeline.add(
        "search/direct",
        stored=False,
        name="searched",
        lines=lines,
        item=item,
        key_type=_KEY_TYPES[sales.types["basket"]],
        basket_count="count(DISTINCT basket)" if by_fraction else "0",
        min_units=min_units(sales),
        min_count=min_count(sales),
        too_large=literal(coui.too_large(sales, cure)),
        **slots,
    )
    pipeline.add_answer("found", "_hui_searched", more=", total, decimals, factor")
    return spelled
