"""What one search must find, in the search's own terms."""

from fractions import Fraction
from typing import NamedTuple

from duckhui.mining.helpers import Array
from duckhui.mining.hierarchy import NO_PARENTS
from duckhui.request import Request

# All utilities together stay under 2**62, so these are beyond any sum and still safe to add to.
LOWEST = -(2**62)
UNLIMITED = 2**62

ALL, CLOSED, MAXIMAL = range(3)
TOTAL, AVERAGE, SUPPORT = range(3)


class Constraints(NamedTuple):
    """What all scopes share; each has its own thresholds. Zero switches a ratio off."""

    min_length: int = 1
    max_length: int = UNLIMITED
    top_k: int = 0
    kind: int = ALL
    measure: int = TOTAL
    min_lift: float = 0.0
    min_bond: float = 0.0
    min_all_confidence: float = 0.0
    # An itemset must yield a rule that passes these two.
    min_rule_confidence: float = 0.0
    min_rule_lift: float = 0.0
    # The required items are the rule's antecedent, so none of them can be its consequent.
    fixed_antecedent: bool = False
    consequent: int = 0  # If not 0, the number of the only item that the rule may lead to.
    has_pair_rule: bool = False  # See `objectives/pair_rule.py`.
    has_item_range: bool = False  # See `objectives/item_range.py`.
    has_hierarchy: bool = False  # See `objectives/hierarchy.py`.
    parents: Array = NO_PARENTS  # Whoever numbers the items fills it in.


def constraints_of(request: Request) -> Constraints:
    """The part of the constraints that all scopes share."""
    constraints = Constraints(
        min_length=request.lengths[0],
        max_length=request.lengths[1],
        top_k=request.top_k or 0,
        kind={"closed": CLOSED, "maximal": MAXIMAL}.get(request.kind, ALL),
        measure=_measure(request),
        has_pair_rule=request.wants_bundles,
        has_hierarchy=bool(request.levels),
        min_lift=_ratio(request.min_lift),
        min_bond=_ratio(request.min_bond),
        min_all_confidence=_ratio(request.min_all_confidence),
    )
    return _for_rules(request, constraints) if request.function == "hui_rules" else constraints


def _measure(request: Request) -> int:
    if request.measure == "support" and request.top_k:  # It changes nothing but the ranking.
        return SUPPORT
    return AVERAGE if request.measure == "average" else TOTAL


def _for_rules(request: Request, constraints: Constraints) -> Constraints:
    constraints = constraints._replace(min_lift=0.0)
    named_in_full = request.antecedent and set(request.containing) - set(request.antecedent)
    if named_in_full or constraints.kind == MAXIMAL:
        return constraints
    # The best k rules come from the best k itemsets among those that yield any rule.
    return constraints._replace(
        min_rule_confidence=_ratio(request.min_confidence),
        min_rule_lift=_ratio(request.min_lift),
        fixed_antecedent=bool(request.antecedent),
    )


def _ratio(value: Fraction | None) -> float:
    return float(value or 0)
