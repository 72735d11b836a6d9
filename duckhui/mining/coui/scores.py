"""What top-k ranks by. A *score* is an itemset's utility, its support or the floor of its average."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from duckhui.mining.constraints import AVERAGE, SUPPORT, TOTAL, UNLIMITED, Constraints
from duckhui.mining.helpers import Array, helper
from duckhui.mining.itemsets import Itemsets
from duckhui.mining.objectives.average import fraction_of


@helper
def score_of(measure: int, utility: Any, support: Any, length: Any) -> Any:
    """Arrays will do too."""
    if measure == TOTAL:
        return utility
    return support if measure == SUPPORT else utility // length


def scores_of(itemsets: Itemsets, measure: int) -> Array:
    scores: Array = score_of(measure, itemsets.utilities, itemsets.supports, itemsets.lengths)
    return scores


def fractions_of(measure: int, utilities: Array, lengths: Array) -> Array:
    """These order the itemsets of one score."""
    return fraction_of(utilities, lengths) if measure == AVERAGE else np.zeros_like(utilities)


def thresholds_of(scope: Array, constraints: Constraints) -> tuple[int, int, int]:
    """The least score, utility and support that the search of one SCOPE starts with."""
    state = SimpleNamespace()
    start_thresholds(state, scope.view(np.recarray)[0], constraints)
    return int(state.min_score), int(state.min_utility), int(state.min_support)


@helper
def start_thresholds(state: Any, scope: Any, constraints: Constraints) -> None:
    state.min_utility, state.min_support = scope.min_utility, scope.min_support
    state.min_fraction = scope.min_fraction if constraints.measure == AVERAGE else 0
    state.min_score = scope.min_utility - (state.min_fraction > 0)
    if constraints.measure == SUPPORT:
        state.min_score = scope.min_support
    raise_threshold(state, scope.min_score, constraints)


@helper
def raise_threshold(state: Any, score: int, constraints: Constraints) -> None:
    """To at least this score, and the least utility or support with it."""
    if score > state.min_score:
        state.min_score, state.min_fraction = score, 0
    if constraints.measure == TOTAL:
        state.min_utility = state.min_score
    elif constraints.measure == SUPPORT:
        state.min_support = state.min_score
    elif state.min_score > 0:  # An average that loses sets no limit to the total.
        length = min(constraints.min_length, UNLIMITED // state.min_score)
        state.min_utility = max(state.min_utility, state.min_score * length)
