"""The definitions of docs/hierarchies.md, by brute force."""

import math
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

import naive
import naive_chance


class Node(NamedTuple):
    """In the order that breaks ties."""

    name: str
    depth: int
    above: tuple  # (is NULL, name) for each higher level

    @property
    def path(self):
        return " > ".join([*(name for null, name in reversed(self.above) if not null), self.name])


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
        self.nodes = sorted({node for own in self.nodes_of.values() for node in own})
        self._related = {pair for own in self.nodes_of.values() for pair in product(own, own)}

    def are_related(self, one, other):
        return (one, other) in self._related

    def is_antichain(self, itemset):
        return not any(self.are_related(*pair) for pair in combinations(itemset, 2))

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
        rows = [row for row in rows if self.is_antichain(row[0])]
        if kind == "maximal":
            sets = [set(row[0]) for row in rows]
            rows = [row for row in rows if not any(map(set(row[0]).__lt__, sets))]
        return rows[:top_k]

    def bundles(
        self, lines, *, top_k=20, max_length=4, min_support=5, containing=(),
        min_adjusted_lift=1.5, significance=0.05, max_overlap=0, **thresholds,
    ):  # fmt: skip
        """As `naive_chance.bundles`."""
        baskets, chance = self.baskets(lines), Chance(self.baskets(lines))
        frequent = sum(naive.support(baskets, [node]) >= min_support for node in self.nodes)
        lengths = range(max(2, len(containing)), min(max_length, max(map(_size, baskets))) + 1)
        limits = {"min_length": 2, "max_length": max_length, "min_support": min_support}
        rows = []
        for itemset, utility, support in self.mine(
            lines, containing=containing, **limits, **thresholds
        ):
            parts = (*combinations(itemset, 2), itemset)
            if all(chance.lift(part) >= naive.exact(min_adjusted_lift) for part in parts):
                lift, fixed = chance.lift(itemset), len(containing)
                tests = len(lengths) * math.comb(frequent - fixed, len(itemset) - fixed)
                is_significant = (
                    naive_chance.poisson_tail(support, support / lift) <= significance / tests
                )
                top_basket = max(naive.utility([basket], itemset) for basket in baskets)
                if is_significant and utility > 0 and 2 * top_basket <= utility:
                    rows.append((itemset, utility, support, lift, utility * (1 - 1 / lift)))
        taken = []
        for row in sorted(rows, key=lambda row: (-row[4], len(row[0]), row[0])):
            own = set(row[0]) - set(containing)
            if all(self._shared(own, set(t[0]) - set(containing)) <= max_overlap for t in taken):
                taken.append(row)
        return taken[:top_k]

    def _shared(self, own, others):
        return sum(any(self.are_related(one, other) for other in others) for one in own)


def _size(basket):
    return sum(node.depth == 0 for node in basket)


class Chance:
    """As in `naive_chance`, where only items take room in a basket."""

    def __init__(self, baskets):
        self._baskets, self._lifts, classes = baskets, {}, defaultdict(list)
        for basket in baskets:
            classes[math.floor(math.log2(_size(basket) ** 2))].append(basket)
        self._classes = []
        for own in classes.values():
            nodes = set().union(*own)
            lacking = {node: 1 - Fraction(naive.support(own, [node]), len(own)) for node in nodes}
            spread = sum(q * (1 - q) for node, q in lacking.items() if node.depth == 0)
            self._classes.append((own, max(map(_size, own)), lacking, spread))

    def lift(self, itemset):
        if itemset not in self._lifts:
            parts = (p for n in range(1, len(itemset) // 2 + 1) for p in combinations(itemset, n))
            expected = max(self._expected(part, set(itemset) - set(part)) for part in parts)
            self._lifts[itemset] = naive.support(self._baskets, itemset) / expected
        return self._lifts[itemset]

    def _expected(self, left, right):
        expected = Fraction(0)
        for own, longest, lacking, spread in self._classes:
            together = Fraction(naive.support(own, left) * naive.support(own, right), len(own))
            if together and longest >= len(left) + len(right):
                pairs = product(left, right) if spread else ()
                rooms = (
                    max(1 - lacking[a] * lacking[b] / spread, Fraction(1, 2)) for a, b in pairs
                )
                expected += together * math.prod(rooms)
        return expected
