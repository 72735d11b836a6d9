"""The hand-over to the compiled search, before which SQL may number the baskets and the items.

Groups, windows and baskets that are neither integers nor texts need numbers for both, and SQL drops
unpromising items on the way. Otherwise the search does that faster than SQL would.
"""

from duckhui.engine.quoting import limit_error
from duckhui.plan.binder import is_integer
from duckhui.plan.context import PlanContext
from duckhui.plan.items import Items, required_numbers
from duckhui.plan.scopes.baskets import thresholds
from duckhui.plan.steps import Part, Step, load, sql, step
from duckhui.runtime.budget import too_many_results

# Of memory_limit, for each line in a search. The search takes about 75 outside DuckDB's books,
# while DuckDB may fill its whole limit, which is 80% of the machine's memory by default.
BYTES_PER_LINE = 320
_COPIES_OF_A_TEXT = 4  # on its way to the search
_MOST_IN_ARROW = 2**31 - 1  # lines in one list, or bytes in its texts

_KEY_TYPES = ("INTEGER", "BIGINT")  # that the search takes as they are
DECODED_TYPES = (*_KEY_TYPES, "VARCHAR")
_SCALE = ", coalesce(any_value(decimals), 0) AS decimals, coalesce(any_value(factor), 1) AS factor"


def takes_basket_keys(context: PlanContext) -> bool:
    type_ = context.types["basket"]
    fits = is_integer(type_) and type_ not in ("UBIGINT", "HUGEINT", "UHUGEINT")
    return (
        (fits or type_ == "VARCHAR") and not context.groups and context.request.algorithm == "auto"
    )


def takes_item_keys(context: PlanContext) -> bool:
    """Not texts: SQL numbers them on all threads, in less time than they take to hand over."""
    return context.types["item"] in _KEY_TYPES and not context.request.label


def can_decode(context: PlanContext) -> bool:
    """Can the UDF return the items themselves? With millions of them, that beats SQL's look-up."""
    request = context.request
    return context.types["item"] in DECODED_TYPES and not request.label and not request.top_k


def call(
    context: PlanContext, scopes: Step | None, items: Items | Step, *, decode: bool = False
) -> Step:
    """The search, on numbered `items` or on a step of lines with the source's own item keys.

    Without `scopes`, the baskets' keys go in place of numbers too, and the row also has the total
    and the scale.
    """
    request, settings = context.request, context.binder.settings
    slots: dict[str, Part] = {"dictionary": "[]::INTEGER[]", "line_count": "source_lines"}
    is_numbered = isinstance(items, Items)
    if isinstance(items, Items):
        required = required_numbers(context, items.items)
        slots |= {"lines": items.numbered_lines, "item": "item_id", "required": required}
        if decode:
            slots["dictionary"] = sql("(SELECT item_values FROM ", items.dictionary, ")")
        if scopes:
            slots["line_count"] = sql("(SELECT sum(line_count)::BIGINT FROM ", items.items, ")")
    else:
        keys = context.naming.values("containing", request.containing)
        slots |= {"lines": items, "item": "item", "required": f"{keys}::BIGINT[]"}
        if scopes:
            slots["line_count"] = sql("(SELECT source_lines FROM ", context.scale, ")")
    if scopes:
        scope_list = load("search.scope_list", scopes=scopes)
        slots |= {"basket": "basket_id", "sums": "", "scopes": scope_list}
    else:
        sums = ", coalesce(sum(units), 0)::BIGINT AS total" + _SCALE * context.units.needs_scale
        sums += ", count(DISTINCT basket) AS basket_count" * (0 < (request.min_support or 0) < 1)
        basket = "basket" if context.types["basket"] in DECODED_TYPES else "basket::BIGINT"
        slots |= {"basket": basket, "sums": sums}
        slots["scopes"] = load("search.one_scope", **thresholds(context))
    cure = "" if scopes else "try algorithm := 'coui', which drops unpromising items first, "
    too_large = limit_error(
        f"The data is too large to mine at once within memory_limit ({settings.memory_limit}): "
        f"{cure}store it with hui_create_index and use hui_mine_index, or raise memory_limit."
    )
    check_texts: Part = ""
    if not scopes and context.types["basket"] == "VARCHAR":
        most_bytes = min(settings.memory_bytes // _COPIES_OF_A_TEXT, _MOST_IN_ARROW)
        check_texts = load("search.check_texts", most_bytes=most_bytes, too_large=too_large)
    return context.step(
        "search.searched",
        udf="_hui_search" + f"_{context.types['item'].lower()}" * (decode or not is_numbered),
        baskets_are_numbered=bool(scopes),
        decode=decode and is_numbered,
        most_lines=min(settings.memory_bytes // BYTES_PER_LINE, _MOST_IN_ARROW),
        too_large=too_large,
        lines_first=load("search.lines_first") if context.groups or request.slide else "",
        check_texts=check_texts,
        **slots,
    )


def answer(name: str, call: Step, more: str = "") -> Step:
    """The rows of a UDF, which `call` has in its column `answer`."""
    return Step(name, step("search.answer", call=call, more=more).sql)


def within_max_results(context: PlanContext, relation: Part) -> Part:
    most = context.request.max_results
    limit = {"max_results": most, "message": limit_error(too_many_results(most))}
    return load("search.within_max_results", relation=relation, **limit)
