"""THUI-Mine and Two-Phase: generate candidates from TWU, then count them in SQL."""

from duckhui.engine.quoting import limit_error
from duckhui.errors import OptionError
from duckhui.mining.constraints import constraints_of
from duckhui.mining.objectives import Shortcut, blocker
from duckhui.plan import counting
from duckhui.plan.context import PlanContext
from duckhui.plan.items import Items, number_items, required_numbers
from duckhui.plan.scopes.baskets import Scopes
from duckhui.plan.scopes.windows import window_scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import Nested, Part, Step, sql, step
from duckhui.request import Request
from duckhui.runtime.budget import TOO_MANY_CANDIDATES

# 'auto' is not among them: the search is faster in every case of benchmarks/thui_paper.py.
ALGORITHMS = ("thui", "two_phase")
LOOKUP_LIMIT = counting.LookupLimit(50_000_000, 20, TOO_MANY_CANDIDATES)
_MOST_PAIRS = 100_000_000  # besides 50 for each line


def plan_filter(context: PlanContext) -> str:
    if context.request.algorithm not in ("auto", "thui"):
        raise OptionError("Only 'thui' has a cumulative filter: leave algorithm out.")
    context.check_group_names({"window_start", "pair", "start", "twu", "labels"})
    check_options(context.request, "thui")
    baskets, _, scopes = window_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    _, singles, promising = _first_level(scopes, items)
    pairs, ordinals = cumulative_filter(context, scopes, singles, pair_twus(context, promising))
    return context.finish("thui.filter_result", *scopes, pairs, ordinals, items.dictionary)


def plan_candidates(context: PlanContext) -> str:
    algorithm = context.request.algorithm
    if algorithm == "coui":
        raise OptionError("'coui' generates no candidates: use algorithm := 'thui' or 'two_phase'.")
    context.check_group_names({"window_start", "length", "generated", "kept"})
    baskets, _, scopes = window_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    counted = count_candidates(context, scopes, items, "thui" if algorithm == "auto" else algorithm)
    kept = found(context, scopes, items.items, counted)
    return context.finish("thui.candidates_result", *scopes, kept, counted=counted)


def check_options(request: Request, algorithm: str) -> None:
    if name := blocker(constraints_of(request), Shortcut.CANDIDATES):
        raise OptionError(f"'{algorithm}' cannot honour {name}: use algorithm := 'coui'.")
    if not request.min_utility and not request.min_share:
        raise OptionError(
            f"'{algorithm}' needs min_utility or min_share: give one, or use algorithm := 'coui'."
        )


def count_candidates(context: PlanContext, scopes: Scopes, items: Items, algorithm: str) -> Step:
    """Every candidate of the algorithm, with its units, support and TWU."""
    check_options(context.request, algorithm)
    basket_items, singles, promising = _first_level(scopes, items)

    def totals(itemsets: Step) -> Step:
        candidates = counting.candidates_of(itemsets, scopes.scope_parts)
        return counting.totals(context, basket_items, candidates, LOOKUP_LIMIT)

    if algorithm == "thui":
        pairs, _ = cumulative_filter(context, scopes, singles, pair_twus(context, promising))
        return step("thui.counted", singles, totals(candidates_from(context, pairs)))
    previous = step("thui.previous_level", *scopes, can_pair=_can_pair(context, promising))
    next_level = totals(_join(context, previous, levels=1).materialized_if(True))
    return step("thui.levels", singles, next_level=Nested(sql("FROM ", next_level), previous))


def _first_level(scopes: Scopes, items: Items) -> tuple[Step, Step, Step]:
    basket_items = counting.basket_items(items.numbered_lines)
    singles = step("thui.singles", *scopes, step("thui.item_counts", basket_items))
    return basket_items, singles, step("thui.promising", *scopes, basket_items, singles)


def _can_pair(context: PlanContext, basket_items: Step) -> Part:
    if context.request.max_length == 1:
        return "false"
    limit = {"most_pairs": _MOST_PAIRS, "message": limit_error(TOO_MANY_CANDIDATES)}
    return sql("(FROM ", step("thui.few_pairs", basket_items=basket_items, **limit), ")")


def pair_twus(context: PlanContext, basket_items: Step, more: str = "") -> Step:
    can_pair = _can_pair(context, basket_items)
    pairable = step("thui.pairable", basket_items=basket_items, can_pair=can_pair)
    return context.step("thui.pair_twus", pairable, more=more)


def cumulative_filter(
    context: PlanContext, scopes: Scopes, singles: Step, pair_twus: Step
) -> tuple[Step, Step]:
    """Each window's surviving pairs, and the numbering of the partitions in which they start."""
    ordinals = step("thui.ordinals", *scopes)
    quotas = step("thui.quotas", *scopes, ordinals)
    call = context.step("thui.filtered", pair_twus, ordinals, quotas)
    survivors = answer("survivors", call).materialized_if(True)
    return step("thui.cumulative_filter", survivors, singles), ordinals


def candidates_from(context: PlanContext, cumulative_filter: Step) -> Step:
    pairs = step("thui.pairs", cumulative_filter=cumulative_filter)
    return step("thui.candidates", pairs, _join(context, pairs, levels=2**31 - 1))


def _join(context: PlanContext, itemsets: Step, levels: int) -> Step:
    return answer("longer", context.step("thui.joined", itemsets=itemsets, levels=levels))


def found(context: PlanContext, scopes: Scopes, items: Step, counted: Step) -> Step:
    lengths = dict(zip(("min_length", "max_length"), context.request.lengths, strict=True))
    required = required_numbers(context, items)
    return step("thui.found", *scopes, counted=counted, required=required, **lengths)
