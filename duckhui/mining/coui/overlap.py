"""Top-k in windows that overlap so much that neighbours can share one search.

What an itemset earns in a window, it at least gains in any run of windows around it. So the best
few k of that run hold each window's results above the last of them. The windows are then searched
for those few items alone. One that has fewer than k results there is searched in full.
"""

from collections.abc import Callable

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.coui.problem import make_scopes
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets

Search = Callable[[Baskets, Array, int], Itemsets]  # the best so many of each scope

# These choose between two exact ways. No result depends on them.
_MOST_GROWTH = 1.5  # of a run's lines, over those of its first window
_FEWEST_WINDOWS = 5
_FEWEST_LINES = 3000  # in a window
_SURPLUS = 8  # itemsets of a run, for each of k
_MOST_ITEMSETS = 200_000  # of all runs. More could pass a limit that the results keep.


def find_runs(baskets: Baskets, scopes: Array, top_k: int) -> list[Array]:
    """The places of the scopes in each run."""
    order = np.lexsort((scopes["stop"], scopes["first"]))
    firsts, stops = baskets.starts[scopes["first"][order]], baskets.starts[scopes["stop"][order]]
    ends = np.searchsorted(
        np.maximum.accumulate(stops), firsts + _MOST_GROWTH * (stops - firsts), side="right"
    )
    is_worth = (ends - np.arange(len(order)) >= _FEWEST_WINDOWS) & (stops - firsts >= _FEWEST_LINES)
    runs, taken = [], 0
    for first in np.flatnonzero(is_worth).tolist():
        # Small groups fit in beside a large one, but share nothing with it.
        if first >= taken and firsts[ends[first] - 1] < stops[first]:
            runs.append(order[first : (taken := ends[first])])
    return runs if len(runs) * _SURPLUS * top_k <= _MOST_ITEMSETS else []


def best_of_windows(
    baskets: Baskets, scopes: Array, runs: list[Array], top_k: int, search: Search
) -> Itemsets:
    around = make_scopes(
        [scopes["first"][run].min() for run in runs],
        [scopes["stop"][run].max() for run in runs],
        [scopes["min_utility"][run].min() for run in runs],
        [scopes["min_support"][run].min() for run in runs],
    )
    gains = baskets._replace(units=baskets.units.clip(min=0))
    best = search(gains, around, _SURPLUS * top_k)
    best = best.take(np.argsort(best.scopes, kind="stable"))
    edges = np.searchsorted(best.scopes, np.arange(len(runs) + 1))

    narrowed, parts, size = scopes.copy(), [], 0
    is_used = np.zeros(int(baskets.items.max()) + 1, np.bool_)
    for run, whole, first, stop in zip(runs, around, edges, edges[1:], strict=False):
        used = best.items[best.starts[first] : best.starts[stop]]
        is_used[used] = True
        part, rows = baskets.with_items(is_used, whole["first"], whole["stop"])
        is_used[used] = False
        for edge in ("first", "stop"):
            narrowed[edge][run] = size + np.searchsorted(rows, scopes[edge][run])
        if stop - first == _SURPLUS * top_k:
            least = best.utilities[first:stop].min() + 1
            narrowed["min_utility"][run] = scopes["min_utility"][run].clip(min=least)
        parts.append(part)
        size += part.size

    shared = np.concatenate(runs)
    found = search(Baskets.join(parts), narrowed[shared], top_k).in_scopes(shared)
    is_done = np.bincount(found.scopes, minlength=len(scopes)) == top_k
    is_done[shared] |= (narrowed["min_utility"] == scopes["min_utility"])[shared]
    rest = np.flatnonzero(~is_done)
    found = found.take(np.flatnonzero(is_done[found.scopes]))
    return Itemsets.join([found, search(baskets, scopes[rest], top_k).in_scopes(rest)])
