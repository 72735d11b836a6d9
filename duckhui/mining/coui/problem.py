"""What a search is given. All its threads share this."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import LOWEST, Constraints
from duckhui.mining.helpers import Array, record
from duckhui.mining.postings import NO_POSTINGS, Postings

# Baskets [first, stop), which are mined together: all the data, or a group or a window of it.
SCOPE = record(
    first=np.int64,
    stop=np.int64,
    basket_count=np.int64,  # with those that were left out for having no promising item
    min_utility=np.int64,
    min_fraction=np.int64,  # An average's threshold was rounded up from this fraction of a unit.
    min_support=np.int64,
    min_score=np.int64,  # Top-k raises it. See `scores.py`.
    is_hard=np.bool_,  # The first round of top-k has given up on it.
)

# The rounds of a search. Only a hard top-k needs more than the first: see `run.py`.
FIRST, GREEDY, LAST = range(3)


def make_scopes(
    firsts: ArrayLike, stops: ArrayLike, min_utilities: ArrayLike, min_supports: ArrayLike,
    min_fractions: ArrayLike = 0,
) -> Array:  # fmt: skip
    scopes = np.zeros(np.size(firsts), SCOPE)
    scopes["first"], scopes["stop"] = firsts, stops
    scopes["basket_count"] = scopes["stop"] - scopes["first"]
    scopes["min_utility"], scopes["min_support"] = min_utilities, min_supports
    scopes["min_fraction"], scopes["min_score"] = min_fractions, LOWEST
    return scopes


class ItemRange(NamedTuple):
    """Says that the baskets are a partition of larger data, whose items are ranked already.

    The partition holds every basket with an item of rank [first_rank, stop_rank).
    """

    ranks: Array  # int32 by item number
    supports: Array  # int64 by item number
    first_rank: int
    stop_rank: int


WHOLE = ItemRange(np.empty(0, np.int32), np.empty(0, np.int64), 0, 0)


class Problem(NamedTuple):
    baskets: Baskets
    scopes: Array  # SCOPE
    constraints: Constraints
    required: Array  # int64: the numbers of the items that a result must hold
    item_range: ItemRange
    # From the objectives in use.
    has_dominance: bool
    needs_postings: bool
    pairs: Postings = NO_POSTINGS  # for `objectives/pair_rule.py`
    # These choose between exact ways. No result depends on them.
    easy_work: int = 0  # A scope is hard once it has read this many entries for each of its lines.
    long_row: int = 0  # Only rows of this many entries repay a new order and their witnesses.
    round: int = FIRST
