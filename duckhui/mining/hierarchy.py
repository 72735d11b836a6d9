"""A hierarchy of items. Its *nodes* are the items and their ancestors, and the search sees them alike.

`parents` has, by item number, the number of the nearest ancestor or 0. Without levels it is empty.
"""

import numpy as np

from duckhui.mining.helpers import Array, helper

NO_PARENTS = np.empty(0, np.uint32)


def renumbered(parents_by_key: Array, keys: Array) -> Array:
    """For the nodes with these rising keys, of which the first is 0. They include their ancestors."""
    if len(parents_by_key) == 0:
        return NO_PARENTS
    return np.searchsorted(keys, parents_by_key[keys]).astype(np.uint32)


def mark_ancestors(parents: Array) -> Array:
    return np.bincount(parents, minlength=len(parents)) > 0


@helper
def is_below(parents: Array, node: int, ancestor: int) -> bool:
    above = parents[node]
    while above != 0 and above != ancestor:
        above = parents[above]
    return bool(above != 0)


def with_relatives(parents: Array, nodes: list[int]) -> list[int]:
    """These nodes and all above or below them, which share some of their sales."""
    if len(parents) == 0:
        return nodes
    is_related = np.zeros(len(parents), np.bool_)
    is_related[nodes] = True
    while (is_related[parents] > is_related).any():
        is_related |= is_related[parents]
    above = parents[nodes]
    while len(above := above[above > 0]):
        is_related[above] = True
        above = parents[above]
    return np.flatnonzero(is_related).tolist()


def are_related(parents: Array, pairs: Array) -> Array:
    """For each pair `one << 32 | other`, whether one of the two is above the other."""
    is_related = np.zeros(len(pairs), np.bool_)
    if len(parents):
        above = sides = np.array([pairs >> 32, pairs & 0xFFFFFFFF])
        while (above := parents[above]).any():
            is_related |= (above == sides[::-1]).any(axis=0)
    return is_related
