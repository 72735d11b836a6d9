"""What one search must find, in the search's own terms."""

from typing import NamedTuple

# All utilities together stay under 2**62, so these are beyond any sum and still safe to add to.
LOWEST = -(2**62)
UNLIMITED = 2**62

ALL, CLOSED, MAXIMAL = range(3)


class Goal(NamedTuple):
    """Utilities are scaled integers and supports are counts. Zero switches a ratio off."""

    min_utility: int = LOWEST + 1
    min_support: int = 1
    min_length: int = 1
    max_length: int = UNLIMITED
    top_k: int = 0
    kind: int = ALL
    min_lift: float = 0.0
    min_bond: float = 0.0
    min_all_confidence: float = 0.0
    # An itemset must yield a rule that passes these two.
    min_rule_confidence: float = 0.0
    min_rule_lift: float = 0.0
    # The required items are the rule's antecedent, so none of them can be its consequent.
    fixed_antecedent: bool = False

    @property
    def filters_rules(self) -> bool:
        return self.min_rule_confidence > 0 or self.min_rule_lift > 0

    @property
    def limits_affinity(self) -> bool:
        return self.min_bond > 0 or self.min_all_confidence > 0
