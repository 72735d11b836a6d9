"""The step that runs the compiled search."""

import json
from typing import Any

from duckhui.plan.binder import Binder
from duckhui.plan.items import item_numbers
from duckhui.plan.pipeline import limit_error, literal
from duckhui.plan.sales import Sales
from duckhui.request import Request

# Of memory_limit, for each line in a search. The search takes about 75 outside DuckDB's books,
# while DuckDB may fill its whole limit, which is 80% of the machine's memory by default.
BYTES_PER_LINE = 320
_MOST_LINES = 2**31 - 1  # in one Arrow list

SPELLED_TYPES = ("INTEGER", "BIGINT", "VARCHAR")


def job_text(request: Request, binder: Binder) -> str:
    """What a UDF needs to know besides its arrays. See `engine/jobs.py`."""
    return literal(json.dumps([request.to_json(), binder.settings, binder.connection]))


def start_time(request: Request) -> str:
    return "(FROM _hui_started)" if request.timeout else "NULL::DOUBLE"


def can_spell(sales: Sales) -> bool:
    """Can the UDF return the items themselves? With millions of them, that beats SQL's look-up."""
    request = sales.request
    return sales.types["item"] in SPELLED_TYPES and not request.label and not request.top_k


def add_search(sales: Sales, *, spelled: bool = False, read_once: bool = False) -> None:
    """_hui_found: scope, items, units, support. The items are numbers unless `spelled`."""
    sales.pipeline.add(
        "search/searched",
        stored=not read_once,
        too_large=limit_error(too_large(sales)),
        **search_slots(sales, spelled),
    )
    sales.pipeline.add_answer("found", "_hui_searched")


def search_slots(sales: Sales, spelled: bool) -> dict[str, Any]:
    request = sales.request
    option = "antecedent" if request.antecedent else "containing"
    return {
        "udf": f"_hui_search_{sales.types['item'].lower()}" if spelled else "_hui_search",
        "dictionary": "(SELECT item_values FROM _hui_dictionary)" if spelled else "NULL::INTEGER",
        "job": job_text(request, sales.binder),
        "most_lines": min(sales.binder.settings.memory_bytes // BYTES_PER_LINE, _MOST_LINES),
        "required": item_numbers(sales, option, *request.containing, *request.antecedent),
        "started": start_time(request),
    }


def too_large(sales: Sales, first_cure: str = "") -> str:
    return (
        "The data is too large to mine at once within memory_limit "
        f"({sales.binder.settings.memory_limit}): {first_cure}store it with hui_create_index and "
        "use hui_mine_index, or raise memory_limit."
    )
