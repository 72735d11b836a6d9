"""The search itself against brute force, on inputs large enough for all its steps.

It is called without SQL, so that thousands of examples take seconds.
"""

import math
import random
from fractions import Fraction

import naive
import numpy as np
import pytest

from duckhui.mining.baskets import Baskets
from duckhui.mining.constraints import LOWEST, constraints_of
from duckhui.mining.coui import collectors, run, state
from duckhui.mining.coui.problem import WHOLE, Problem, make_scopes
from duckhui.mining.itemsets import starts_of
from duckhui.mining.objectives.average import ONE
from duckhui.request import make_request
from duckhui.runtime.budget import Budget

UTILITIES = [(1, 9), (1, 1), (0, 2), (-4, 9), (-9, 9), (-3, 0), (-6, -1)]


def draw_baskets(chance):
    """Variations on a few patterns, so that nodes have perfect extensions and witnesses."""
    items, low, high = chance.randint(4, 11), *chance.choice(UTILITIES)
    density, noise = chance.uniform(0.4, 0.95), chance.choice([0.03, 0.1, 0.3])
    patterns = [
        [chance.random() < density for _ in range(items)] for _ in range(chance.randint(1, 4))
    ]
    baskets = (
        {
            item: chance.randint(low, high)
            for item, is_held in enumerate(chance.choice(patterns), start=1)
            if is_held != (chance.random() < noise)
        }
        for _ in range(chance.choice([2, 4, 7, 12, 90]))
    )
    return [basket for basket in baskets if basket] or [{1: 1}]


def draw_options(chance, baskets):
    measure = chance.choice(["total", "total", "average", "average", "support"])
    itemset, best, _ = naive.mine(baskets, top_k=1, measure=measure)[0]
    least = max(1, int(best * chance.uniform(0.5, 1)))
    if measure == "average":
        least = Fraction(max(1, int(6 * chance.uniform(0.2, 1) * best / len(itemset))), 6)
    options = chance.choice(
        [
            {"top_k": chance.choice([1, 2, 5, 30])},
            {"top_k": chance.choice([1, 3, 12])},
            {"min_utility": least},
            {"min_support": chance.randint(1, 4)},
        ]
    )
    more = {
        "min_length": chance.randint(2, 5),
        "max_length": chance.randint(5, 7),
        "min_support": chance.randint(2, 3),
        "min_utility": least,
        "containing": [chance.randint(1, 4)],
        "min_lift": chance.choice([1, 1.2, 2]),
        "min_bond": chance.choice([0.3, 0.6]),
        "min_all_confidence": chance.choice([0.4, 0.7]),
        "kind": "closed" if "top_k" in options else chance.choice(["closed", "maximal"]),
    }
    options["measure"] = measure
    return options | dict(chance.sample(sorted(more.items()), chance.choice([0, 0, 1, 1, 2, 3])))


def problem_of(baskets, extents, options):
    lines = [line for basket in baskets for line in basket.items()]
    arrays = Baskets(
        starts_of([len(basket) for basket in baskets]),
        np.array([item for item, _ in lines], np.uint32),
        np.array([units for _, units in lines], np.int64),
        np.ones(len(baskets), np.uint32),
    )
    least = options.get("min_utility", LOWEST + 1)
    thresholds = math.ceil(least), options.get("min_support", 1), math.ceil(least % 1 * ONE)
    scopes = make_scopes(*zip(*extents, strict=True), *thresholds)
    constraints = constraints_of(make_request("hui_mine", {"source": "sales", **options}))
    required = np.array(options.get("containing", []), np.int64)
    return Problem(arrays, scopes, constraints, required, WHOLE, False, False, easy_work=10**6)


def search(baskets, extents, options, threads):
    arrays, scopes, constraints, required, *_ = problem_of(baskets, extents, options)
    found = run.mine(arrays, scopes, constraints, 12, required, Budget(threads))
    itemsets = np.split(found.items, found.starts[1:-1])
    rows = [[] for _ in extents]
    for scope, itemset, *counts in zip(
        found.scopes, itemsets, found.utilities, found.supports, strict=False
    ):
        rows[scope].append((tuple(itemset.tolist()), *map(int, counts)))
    return [sorted(own, key=lambda row: naive.best_first(row, options["measure"])) for own in rows]


@pytest.mark.parametrize("seed", range(8))
def test_against_brute_force(monkeypatch, seed):
    chance = random.Random(seed)
    for _ in range(int(naive.THOROUGHNESS * 120)):
        # Small inputs must count as hard, pause, split and grow, as large ones do.
        monkeypatch.setattr(run, "_EASY_WORK", chance.choice([-1, -1, 0, 30]))
        monkeypatch.setattr(run, "_LONG_ROW", chance.choice([0, 0, 6]))
        monkeypatch.setattr(run, "_BURST", chance.choice([1, 100, 10**6]))
        monkeypatch.setattr(state, "_FIRST_ROOM", chance.choice([1, 4096]))
        monkeypatch.setattr(state, "_SHORTEST_LOG", 1)
        monkeypatch.setattr(state, "_LONGEST_LOG", chance.choice([2, 1000]))
        monkeypatch.setattr(state, "_LARGEST_HEAP", chance.choice([0, 1000]))
        monkeypatch.setattr(state.SearchState, "has_many_ties", chance.random() < 0.7)
        monkeypatch.setattr(collectors, "_PATIENCE", chance.choice([0, 1000]))
        baskets = draw_baskets(chance)
        extents = [(0, len(baskets))]
        if chance.random() < 0.3:
            extents += [(0, len(baskets) // 2), (len(baskets) // 3, len(baskets))]
        options = draw_options(chance, baskets)
        expected = [naive.mine(baskets[first:stop], **options) for first, stop in extents]
        assert search(baskets, extents, options, chance.choice([1, 3])) == expected, (
            baskets,
            options,
        )
