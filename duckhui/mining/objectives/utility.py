"""The constraints that shape the search's own bounds: utility, support, length, top-k and kind.

Their scores and bounds are the steps of `mining/coui/`, so here they only declare their shortcuts.
"""

from duckhui.mining.constraints import ALL, UNLIMITED
from duckhui.mining.objectives.interface import Objective, Shortcut

_BY_SUMS = Shortcut.TWU_PRUNING | Shortcut.CANDIDATES | Shortcut.BY_PARTITION

# With min_utility, min_share, min_support, min_length and containing.
UTILITY = Objective(
    "min_utility",
    lambda _: True,
    shortcuts=_BY_SUMS | Shortcut.COUNTING_AHEAD | Shortcut.DOMINANCE,
)
MAX_LENGTH = Objective(
    "max_length",
    lambda constraints: constraints.max_length < UNLIMITED,
    shortcuts=_BY_SUMS | Shortcut.COUNTING_AHEAD,
)
TOP_K = Objective(
    "top_k",
    lambda constraints: constraints.top_k > 0,
    shortcuts=Shortcut.TWU_PRUNING | Shortcut.DOMINANCE,
)
KIND = Objective(
    "kind",
    lambda constraints: constraints.kind != ALL,
    shortcuts=Shortcut.TWU_PRUNING | Shortcut.DOMINANCE,
)
