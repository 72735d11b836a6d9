"""The k best itemsets of each scope: by higher utility, then fewer items, then the smaller itemset."""

import numpy as np

from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets


def keep_best(itemsets: Itemsets, top_k: int) -> Itemsets:
    """Scope after scope. The last one of a scope that has k is its k-th best."""
    if itemsets.size == 0:
        return itemsets
    if itemsets.size >= top_k and (itemsets.scopes == itemsets.scopes[0]).all():
        # Partitioning is faster than sorting, and leaves only the ties to be sorted.
        edge = np.partition(itemsets.utilities, -top_k)[-top_k]
        better = np.flatnonzero(itemsets.utilities > edge)
        tied = np.flatnonzero(itemsets.utilities == edge)
        return itemsets.take(np.append(better, _best_rows(itemsets, tied, top_k - len(better))))
    return itemsets.take(_best_rows(itemsets, np.arange(itemsets.size), top_k))


def _best_rows(itemsets: Itemsets, rows: Array, top_k: int) -> Array:
    starts = itemsets.starts
    keys = (starts[rows + 1] - starts[rows], -itemsets.utilities[rows], itemsets.scopes[rows])
    order = np.lexsort(keys)
    rows, (lengths, costs, scopes) = rows[order], (key[order] for key in keys)
    places = np.arange(len(rows)) - np.searchsorted(scopes, scopes)
    # A run is equal in scope, utility and length. Only one that holds a k-th place needs sorting.
    is_new = (np.diff(lengths) != 0) | (np.diff(costs) != 0) | (scopes[1:] != scopes[:-1])
    runs = np.append(0, np.cumsum(is_new))
    is_tied = (np.bincount(runs, places == top_k - 1) * (np.bincount(runs) > 1))[runs] > 0
    for length in np.unique(lengths[is_tied]).tolist():
        tied = np.flatnonzero(is_tied & (lengths == length))
        items = itemsets.take(rows[tied]).items.reshape(-1, length)
        # Big-endian bytes compare as the numbers do, so each itemset sorts as one string.
        texts = np.column_stack([runs[tied], items]).astype(">u4").view(f"S{4 * length + 4}")
        rows[tied] = rows[tied][np.argsort(texts.ravel())]
    return rows[places < top_k]
