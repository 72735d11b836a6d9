"""THUI-Mine and Two-Phase: generate candidates from TWU, then count them in SQL."""

from duckhui.errors import OptionError
from duckhui.plan import counting
from duckhui.plan.coui import job_text, start_time
from duckhui.plan.items import item_numbers
from duckhui.plan.pipeline import Pipeline, limit_error
from duckhui.plan.sales import Sales
from duckhui.request import Request
from duckhui.runtime.budget import TOO_MANY_CANDIDATES

_SEARCH_ONLY = ("top_k", "min_lift", "min_bond", "min_all_confidence", "kind")
_MOST_PAIRS = 100_000_000  # besides 50 for each line

BUDGET = counting.LookupLimit(
    "50_000_000 + 20 * (SELECT count(*) FROM _hui_cells)", TOO_MANY_CANDIDATES
)


def check_options(request: Request, algorithm: str) -> None:
    given = request.arguments()
    if request.function == "hui_rules":
        given.pop("min_lift", None)  # Here it is a filter on the rules.
    for name in _SEARCH_ONLY:
        if name in given:
            raise OptionError(f"'{algorithm}' cannot honour {name}: use algorithm := 'coui'.")
    if not request.min_utility and not request.min_share:
        raise OptionError(
            f"'{algorithm}' needs min_utility or min_share: give one, or use algorithm := 'coui'."
        )


def _add_singles(sales: Sales) -> None:
    pipeline = sales.pipeline
    pipeline.add("scopes/scope_parts", stored=True)
    counting.add_cells(pipeline, "true")
    pipeline.add("candidates/item_counts", stored=True)
    pipeline.add("candidates/singles", stored=True)
    pipeline.add("candidates/hopeful_cells", stored=True)


def _few_pairs(sales: Sales, cells: str) -> str:
    """A condition that fails the query if the baskets hold too many pairs to count."""
    if sales.request.max_length == 1:
        return "false"
    return sales.pipeline.render(
        "candidates/few_pairs",
        cells=cells,
        most_pairs=_MOST_PAIRS,
        message=limit_error(TOO_MANY_CANDIDATES),
    )


def add_pair_twus(sales: Sales, cells: str, more: str = "") -> None:
    pipeline = sales.pipeline
    pipeline.add_query("pairable", f"FROM {cells} WHERE {_few_pairs(sales, cells)}", stored=True)
    pipeline.add("candidates/pair_twus", stored=True, in_time=sales.in_time("basket_id"), more=more)


def add_cumulative_filter(sales: Sales) -> None:
    """_hui_cumulative_filter: each window's surviving pairs."""
    request, pipeline = sales.request, sales.pipeline
    _add_singles(sales)
    add_pair_twus(sales, "_hui_hopeful_cells")
    pipeline.add("candidates/ordinals", stored=True)
    pipeline.add("candidates/quotas", stored=True)
    job = job_text(request, sales.binder)
    pipeline.add("candidates/filtered", stored=True, job=job, started=start_time(request))
    pipeline.add_answer("survivors", "_hui_filtered", stored=True)
    pipeline.add("candidates/cumulative_filter", stored=True)


def add_thui(sales: Sales) -> None:
    """_hui_counted and _hui_found. Every longer candidate comes from the pairs alone."""
    pipeline = sales.pipeline
    add_cumulative_filter(sales)
    pipeline.add_query("pairs", "SELECT scope, [low, high] AS items FROM _hui_cumulative_filter")
    _add_join(sales, pipeline, "_hui_pairs", levels=2**31 - 1)
    pipeline.add_query("candidates", "FROM _hui_pairs UNION ALL FROM _hui_longer", stored=True)
    counting.add_candidate_sets(pipeline)
    counting.add_counting(sales, pipeline, BUDGET)
    pipeline.add_query("longer_totals", counting.scope_totals(pipeline))
    pipeline.add_query(
        "counted",
        "SELECT scope, items, units, support, twu FROM _hui_singles UNION ALL FROM _hui_longer_totals",
        stored=True,
    )
    _add_found(sales)


def add_two_phase(sales: Sales) -> None:
    """_hui_counted and _hui_found. Each length is counted before the next is generated."""
    _add_singles(sales)
    sales.pipeline.add_query(
        "pairable", f"SELECT {_few_pairs(sales, '_hui_hopeful_cells')}", stored=True
    )
    level = sales.pipeline.branch()
    hopeful = (
        "_hui_level JOIN _hui_scopes USING (scope) WHERE twu >= min_units AND (FROM _hui_pairable)"
    )
    _add_join(sales, level, hopeful, levels=1)
    level.add_query("candidates", "FROM _hui_longer", stored=True)
    counting.add_candidate_sets(level)
    counting.add_counting(sales, level, BUDGET)
    next_level = level.finish_with(counting.scope_totals(level))
    sales.pipeline.add("candidates/levels", stored=True, name="counted", next_level=next_level)
    _add_found(sales)


def _add_join(sales: Sales, pipeline: Pipeline, itemsets: str, levels: int) -> None:
    pipeline.add(
        "candidates/joined",
        stored=True,
        job=job_text(sales.request, sales.binder),
        itemsets=itemsets,
        levels=levels,
        started=start_time(sales.request),
    )
    pipeline.add_answer("longer", "_hui_joined")


def _add_found(sales: Sales) -> None:
    request = sales.request
    shortest, longest = request.lengths
    sales.pipeline.add(
        "candidates/found",
        stored=True,
        min_length=shortest,
        max_length=longest,
        required=item_numbers(sales, "containing", *request.containing, *request.antecedent),
    )
