"""The k best itemsets of each scope: by higher measure, then fewer items, then the smaller itemset."""

import numpy as np

from duckhui.mining.coui.scores import fractions_of, scores_of
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets


def keep_best(itemsets: Itemsets, top_k: int, measure: int) -> Itemsets:
    """Scope after scope. The last one of a scope that has k is its k-th best."""
    if itemsets.size == 0:
        return itemsets
    scores, better, rows = scores_of(itemsets, measure), np.arange(0), np.arange(itemsets.size)
    if itemsets.size >= top_k and (itemsets.scopes == itemsets.scopes[0]).all():
        # Partitioning is faster than sorting, and leaves only the ties to be sorted.
        edge = np.partition(scores, -top_k)[-top_k]
        better, rows = np.flatnonzero(scores > edge), np.flatnonzero(scores == edge)
    best = _best_rows(itemsets, rows, scores[rows], top_k - len(better), measure)
    return itemsets.take(np.append(better, best))


def _best_rows(itemsets: Itemsets, rows: Array, scores: Array, top_k: int, measure: int) -> Array:
    lengths = itemsets.starts[rows + 1] - itemsets.starts[rows]
    fractions = fractions_of(measure, itemsets.utilities[rows], lengths)
    keys = np.stack([lengths, -fractions, -scores, itemsets.scopes[rows]])
    order = np.lexsort(keys)
    rows, keys = rows[order], keys[:, order]
    lengths, scopes = keys[0], keys[-1]
    places = np.arange(len(rows)) - np.searchsorted(scopes, scopes)
    # A run is equal in scope, measure and length. Only one that holds a k-th place needs sorting.
    runs = np.append(0, np.cumsum(np.diff(keys).any(axis=0)))
    is_tied = (np.bincount(runs, places == top_k - 1) * (np.bincount(runs) > 1))[runs] > 0
    for length in np.unique(lengths[is_tied]).tolist():
        tied = np.flatnonzero(is_tied & (lengths == length))
        items = itemsets.take(rows[tied]).items.reshape(-1, length)
        # Big-endian bytes compare as the numbers do, so each itemset sorts as one string.
        texts = np.column_stack([runs[tied], items]).astype(">u4").view(f"S{4 * length + 4}")
        rows[tied] = rows[tied][np.argsort(texts.ravel())]
    best: Array = rows[places < top_k]
    return best
