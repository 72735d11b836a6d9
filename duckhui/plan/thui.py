"""THUI-Mine and Two-Phase: generate candidates from TWU, then count them in SQL."""

from duckhui.engine.quoting import limit_error
from duckhui.errors import OptionError
from duckhui.mining.constraints import constraints_of
from duckhui.mining.objectives import Shortcut, blocker
from duckhui.plan import counting, levels
from duckhui.plan.context import PlanContext
from duckhui.plan.cumulative_filter import Quotas, quotas_of, survivors
from duckhui.plan.items import Items, number_items, required_numbers
from duckhui.plan.levels import FirstLevel
from duckhui.plan.scopes.baskets import Scopes
from duckhui.plan.scopes.windows import window_scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import Part, Sql, Step, sql, step
from duckhui.request import Request
from duckhui.runtime.budget import TOO_MANY_CANDIDATES

# 'auto' is not among them: the search is faster in every case of benchmarks/thui_paper.py.
ALGORITHMS = ("thui", "two_phase")
LOOKUP_LIMIT = counting.LookupLimit(500_000_000, 20, TOO_MANY_CANDIDATES)
FEW_CANDIDATES = 2_000  # Up to these, the scan reduction is the faster of two exact ways.
FEW_PAIRS = 1_000_000  # in all baskets. Beyond these, their TWU costs too much to count.
_MOST_PAIRS = 100_000_000  # besides 50 for each line


def plan_filter(context: PlanContext) -> str:
    if context.request.algorithm not in ("auto", "thui"):
        raise OptionError("Only 'thui' has a cumulative filter: leave algorithm out.")
    context.check_group_names({"window_start", "pair", "start", "twu", "labels"})
    check_options(context.request, "thui")
    baskets, _, scopes = window_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    first = _first_level(scopes, items)
    twus, quotas = pair_twus(context, first.basket_items, first.sizes), quotas_of(scopes)
    pairs = cumulative_filter(context, first.singles, quotas, twus, confirms="false")
    return context.finish("thui.filter_result", *scopes, *quotas, pairs, items.dictionary)


def plan_candidates(context: PlanContext) -> str:
    algorithm = context.request.algorithm
    if algorithm == "coui":
        raise OptionError("'coui' generates no candidates: use algorithm := 'thui' or 'two_phase'.")
    context.check_group_names({"window_start", "length", "generated", "kept"})
    baskets, _, scopes = window_scopes(context)
    items = number_items(context, baskets, scopes.scopes)
    counted, generated = _count(
        context, scopes, items, "thui" if algorithm == "auto" else algorithm
    )
    kept = found(context, scopes, items.items, *counted)
    return context.finish("thui.candidates_result", *scopes, kept, generated=_union(*generated))


def check_options(request: Request, algorithm: str) -> None:
    name = blocker(constraints_of(request), Shortcut.CANDIDATES)
    # top_k stands in for a threshold, and the command line adds it unasked.
    if (not name or name == "top_k") and not request.min_utility and not request.min_share:
        raise OptionError(
            f"'{algorithm}' needs min_utility or min_share: give one, or use algorithm := 'coui'."
        )
    if name:
        raise OptionError(f"'{algorithm}' cannot honour {name}: use algorithm := 'coui'.")


def find(context: PlanContext, scopes: Scopes, items: Items) -> Step:
    counted, _ = _count(context, scopes, items, context.request.algorithm)
    return found(context, scopes, items.items, *counted)


def _count(
    context: PlanContext, scopes: Scopes, items: Items, algorithm: str
) -> tuple[list[Step], list[Step]]:
    """The steps that count the algorithm's candidates, and those that say how many there are."""
    check_options(context.request, algorithm)
    first = _first_level(scopes, items)
    counted, generated = [first.singles], [step("thui.generated", candidates=first.singles)]
    if algorithm == "two_phase":
        longer = levels.by_twu(context, scopes, first, _can_pair(context, first.sizes))
    else:
        quotas = quotas_of(scopes)
        remaining = step("thui.with_remaining", *first, can_pair=_can_pair(context, first.sizes))
        pairs, are_many = _candidate_pairs(context, scopes, first, remaining, quotas)
        few = scan_reduction(context, pairs.where("NOT ", are_many), FEW_CANDIDATES)
        candidates = counting.candidates_of(few, scopes.scope_parts)
        lines = counting.of_sets(first.basket_items, candidates.sets)
        counted.append(counting.totals(context, lines, candidates, LOOKUP_LIMIT))
        generated.append(step("thui.generated", candidates=few))
        rest = confirmed(scopes, pairs).where("NOT EXISTS (FROM ", few, ")")
        longer = levels.by_remaining_utility(context, scopes, first, remaining, rest, quotas)
    return [*counted, longer.counted], [*generated, longer.generated]


def _first_level(scopes: Scopes, items: Items) -> FirstLevel:
    basket_items = counting.basket_items(items.numbered_lines)
    singles = step("thui.singles", *scopes, step("thui.item_counts", basket_items))
    promising = step("thui.promising", *scopes, basket_items, singles)
    sizes = step("thui.sizes", basket_items=promising)
    return FirstLevel(singles, step("thui.ranks", singles), promising, sizes)


def _candidate_pairs(
    context: PlanContext, scopes: Scopes, first: FirstLevel, lines: Step, quotas: Quotas
) -> tuple[Step, Part]:
    """The filter's survivors, and a condition: they were filtered by local utility."""
    are_many = sql("(FROM ", step("thui.are_many", first.sizes, few=FEW_PAIRS), ")")
    twus = pair_twus(context, first.basket_items.where("NOT ", are_many), first.sizes)
    leading = step("thui.leading", *scopes, lines, are_many=are_many)
    lows = step("thui.leading_lines", lines, leading)
    local = context.step("thui.local_utilities", lines, leading, lows)
    bounds = step("thui.pair_bounds", twus, local)
    return cumulative_filter(context, first.singles, quotas, bounds, are_many), are_many


def _can_pair(context: PlanContext, sizes: Step) -> Part:
    if context.request.max_length == 1:
        return "false"
    limit = {"most_pairs": _MOST_PAIRS, "message": limit_error(TOO_MANY_CANDIDATES)}
    return sql("(FROM ", step("thui.few_pairs", sizes, **limit), ")")


def pair_twus(context: PlanContext, basket_items: Step, sizes: Step, more: str = "") -> Step:
    pairable = step("thui.pairable", basket_items=basket_items, can_pair=_can_pair(context, sizes))
    return context.step("thui.pair_twus", pairable, more=more)


def cumulative_filter(
    context: PlanContext, singles: Step, quotas: Quotas, twus: Step, confirms: Part
) -> Step:
    return step("thui.cumulative_filter", survivors(context, quotas, twus, confirms), singles)


def confirmed(scopes: Scopes, cumulative_filter: Step) -> Step:
    return step("thui.confirmed", *scopes, cumulative_filter)


def scan_reduction(context: PlanContext, pairs: Step, few: int) -> Step:
    """The pairs and every longer candidate, or none at all if they are more than `few`."""
    call = context.step("thui.joined", pairs=pairs, few=few)
    return answer("candidates", call).materialized_if(True)


def found(context: PlanContext, scopes: Scopes, items: Step, *counted: Step) -> Step:
    lengths = dict(zip(("min_length", "max_length"), context.request.lengths, strict=True))
    required, sets = required_numbers(context, items), step("thui.counted", sets=_union(*counted))
    return step("thui.found", *scopes, sets, required=required, **lengths)


def _union(first: Step, *others: Step) -> Sql:
    return sql("FROM ", first, *(sql(" UNION ALL BY NAME FROM ", other) for other in others))
