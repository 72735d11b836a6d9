"""The hand-over to the compiled search, before which SQL may number the baskets and the items.

Groups, windows and keys that are no integers need that, and it drops unpromising items on the way.
Otherwise the search does both faster than SQL would.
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
_MOST_LINES = 2**31 - 1  # in one Arrow list

_KEY_TYPES = ("INTEGER", "BIGINT")  # that the search takes as they are
DECODED_TYPES = (*_KEY_TYPES, "VARCHAR")
_SCALE = ", coalesce(any_value(decimals), 0) AS decimals, coalesce(any_value(factor), 1) AS factor"


def takes_basket_keys(context: PlanContext) -> bool:
    type_ = context.types["basket"]
    fits = is_integer(type_) and type_ not in ("UBIGINT", "HUGEINT", "UHUGEINT")
    return fits and not context.groups and context.request.algorithm == "auto"


def takes_item_keys(context: PlanContext) -> bool:
    return context.types["item"] in _KEY_TYPES and not context.request.label


def can_decode(context: PlanContext) -> bool:
    """Can the UDF return the items themselves? With millions of them, that beats SQL's look-up."""
    request = context.request
    return context.types["item"] in DECODED_TYPES and not request.label and not request.top_k


def call(
    context: PlanContext, scopes: Step | None, items: Items | None, *, decode: bool = False
) -> Step:
    """The search. Without `scopes` or `items`, the source's own keys go in place of numbers.

    Without `scopes`, the row also has the total and the scale.
    """
    request, settings = context.request, context.binder.settings
    slots: dict[str, Part] = {"dictionary": "[]::INTEGER[]"}
    if items:
        required = required_numbers(context, items.items)
        slots |= {"lines": items.numbered_lines, "item": "item_id", "required": required}
        if decode:
            slots["dictionary"] = sql("(SELECT item_values FROM ", items.dictionary, ")")
    else:
        keys = context.naming.values("containing", request.containing)
        slots |= {"item": "item", "required": f"{keys}::BIGINT[]"}
    if scopes and items:
        line_count = sql("(SELECT sum(line_count)::BIGINT FROM ", items.items, ")")
        slots |= {"basket": "basket_id", "sums": "", "line_count": line_count}
        slots["scopes"] = load("search.scope_list", scopes=scopes)
    else:
        sums = ", coalesce(sum(units), 0)::BIGINT AS total" + _SCALE * (not context.units.is_whole)
        sums += ", count(DISTINCT basket) AS basket_count" * (0 < (request.min_support or 0) < 1)
        basket = "basket" if context.types["basket"] in _KEY_TYPES else "basket::BIGINT"
        slots |= {"basket": basket, "sums": sums, "line_count": "source_lines"}
        slots["scopes"] = load("search.one_scope", **thresholds(context))
    cure = "" if scopes else "try algorithm := 'coui', which drops unpromising items first, "
    return context.step(
        "search.searched",
        udf="_hui_search" + f"_{context.types['item'].lower()}" * (decode or not items),
        baskets_are_numbered=bool(scopes),
        decode=decode and bool(items),
        most_lines=min(settings.memory_bytes // BYTES_PER_LINE, _MOST_LINES),
        too_large=limit_error(
            f"The data is too large to mine at once within memory_limit ({settings.memory_limit}): "
            f"{cure}store it with hui_create_index and use hui_mine_index, or raise memory_limit."
        ),
        **slots,
    )


def answer(name: str, call: Step, more: str = "") -> Step:
    """The rows of a UDF, which `call` has in its column `answer`."""
    return Step(name, step("search.answer", call=call, more=more).sql)


def within_max_results(context: PlanContext, relation: Part) -> Part:
    most = context.request.max_results
    limit = {"max_results": most, "message": limit_error(too_many_results(most))}
    return load("search.within_max_results", relation=relation, **limit)
