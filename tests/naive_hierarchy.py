"""The definitions of docs/hierarchies.md, by brute force. `naive_chance.py` takes these nodes too."""

from itertools import combinations
from typing import NamedTuple

import naive


class Node(NamedTuple):
    """In the order that breaks ties."""

    name: str
    depth: int
    above: tuple  # (is NULL, name) for each higher level

    @property
    def path(self):
        return " > ".join([*(name for null, name in reversed(self.above) if not null), self.name])

    def is_related(self, other):
        low, high = sorted([self, other], key=lambda node: node.depth)
        own, highs = ((False, low.name), *low.above), ((False, high.name), *high.above)
        return own[high.depth - low.depth :] == highs


def is_antichain(itemset):
    return not any(one.is_related(other) for one, other in combinations(itemset, 2))


class Hierarchy:
    def __init__(self, ancestors):
        """For each item, the names of its ancestors, nearest first, with None for a NULL."""
        self.nodes_of = {}
        for item, own in ancestors.items():
            names = [str(item), *own]
            keys = [(name is None, name or "") for name in names]
            self.nodes_of[item] = [
                Node(name, depth, tuple(keys[depth + 1 :]))
                for depth, name in enumerate(names)
                if name is not None
            ]

    def kept(self, lines, excluding):
        return [line for line in lines if not set(excluding) & set(self.nodes_of[line[1]])]

    def baskets(self, lines):
        return naive.to_baskets(
            (basket, node, utility)
            for basket, item, utility in lines
            for node in self.nodes_of[item]
        )

    def mine(self, lines, *, top_k=None, kind="all", min_share=None, **options):
        """As `naive.mine`."""
        net = naive.total(naive.to_baskets(lines))
        if min_share and net <= 0:
            return []
        if min_share:
            options["min_utility"] = max(
                options.get("min_utility", 0), naive.exact(min_share) * net
            )
        rows = naive.mine(self.baskets(lines), **options)
        rows = [row for row in rows if is_antichain(row[0])]
        if kind == "maximal":
            sets = [set(row[0]) for row in rows]
            rows = [row for row in rows if not any(map(set(row[0]).__lt__, sets))]
        return rows[:top_k]
