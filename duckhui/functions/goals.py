"""A request in the search's own terms."""

from fractions import Fraction

from duckhui.mining.goal import ALL, CLOSED, MAXIMAL, Goal
from duckhui.request import Request


def make_goal(request: Request) -> Goal:
    """The part of the goal that all scopes share."""
    top_k = request.top_k or 0
    goal = Goal(
        min_length=request.lengths[0],
        max_length=request.lengths[1],
        # A larger k cuts off nothing that max_results allows, and would only put off its error.
        top_k=top_k if top_k <= request.max_results else 0,
        kind={"all": ALL, "closed": CLOSED, "maximal": MAXIMAL}[request.kind],
        min_lift=_ratio(request.min_lift),
        min_bond=_ratio(request.min_bond),
        min_all_confidence=_ratio(request.min_all_confidence),
    )
    return _for_rules(request, goal) if request.function == "hui_rules" else goal


def _for_rules(request: Request, goal: Goal) -> Goal:
    goal = goal._replace(min_lift=0.0)
    named_in_full = request.antecedent and set(request.containing) - set(request.antecedent)
    if named_in_full or goal.kind == MAXIMAL:
        return goal
    # The best k rules come from the best k itemsets among those that yield any rule.
    return goal._replace(
        min_rule_confidence=_ratio(request.min_confidence),
        min_rule_lift=_ratio(request.min_lift),
        fixed_antecedent=bool(request.antecedent),
    )


def _ratio(value: Fraction | None) -> float:
    return float(value or 0)
