"""No bound rules out an itemset that is wanted, and no shortcut is declared where it fails."""

import math
import random
from fractions import Fraction
from itertools import combinations
from types import SimpleNamespace

import naive
import numpy as np
import pytest
from test_search import draw_baskets, problem_of

from duckhui.mining import objectives
from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.database import ROOT
from duckhui.mining.coui.state import SearchState
from duckhui.mining.itemsets import starts_of
from duckhui.mining.objectives.average import AVERAGE_UTILITY, ONE, fraction_of
from duckhui.mining.objectives.interface import Context, Itemset, Shortcut
from duckhui.mining.postings import Cover, Postings

# Constraints that put each objective with a score in use.
IN_USE = {
    "kind := 'bundles'": lambda chance: {"has_pair_rule": True},
    "a range of items": lambda chance: {"has_item_range": True},
    "levels": lambda chance: {"has_hierarchy": True, "parents": np.arange(12) // 3},
    "min_lift": lambda chance: {"min_lift": chance.uniform(1, 2)},
    "min_all_confidence": lambda chance: {"min_all_confidence": chance.uniform(0.3, 0.9)},
    "min_bond": lambda chance: {"min_bond": chance.uniform(0.2, 0.9)},
    "min_confidence": lambda chance: {
        "min_rule_confidence": chance.uniform(0.7, 1),
        "min_length": 2,
    },
}
SCORED = [each for each in objectives.OBJECTIVES if each.accepts and each is not AVERAGE_UTILITY]


def context_of(baskets, constraints):
    """With each item's number as its rank. Scores and bounds run here as plain Python."""
    holding = [[at for at, basket in enumerate(baskets) if item in basket] for item in range(12)]
    items = [
        SimpleNamespace(
            number=item, support=len(own), rarity=len(baskets) / max(len(own), 1), required=False
        )
        for item, own in enumerate(holding)
    ]
    postings = Postings(
        starts_of(list(map(len, holding))), np.concatenate(holding).astype(np.uint32)
    )
    partners = [
        [other for other in range(item + 1, 12) if (item + other) % 4] for item in range(12)
    ]
    pairs = Postings(
        starts_of(list(map(len, partners))), np.concatenate(partners).astype(np.uint32)
    )
    scope = SimpleNamespace(basket_count=len(baskets), first_rank=0, stop_rank=3)
    return Context(constraints, scope, items, postings, Cover.empty(len(baskets), 12), pairs)


@pytest.mark.parametrize("objective", SCORED, ids=lambda each: each.option)
def test_an_objectives_bound_and_dominance(objective):
    chance, wanted_count, unwanted_count = random.Random(0), 0, 0
    for _ in range(25):
        baskets = [
            {item: 1 for item in each if item < 7} or {1: 1} for each in draw_baskets(chance)[:12]
        ]
        constraints = Constraints(**IN_USE[objective.option](chance))
        assert objective.is_in_use(constraints)
        context, (_, supports) = context_of(baskets, constraints), naive.count_all(baskets)

        def itemset(items, supports=supports, baskets=baskets):
            return Itemset(
                np.array(items, np.int64), len(items), 0, supports.get(items, len(baskets))
            )

        long_enough = [each for each in supports if len(each) >= constraints.min_length]
        wanted = {each for each in long_enough if objective.accepts(context, itemset(each))}
        wanted_count += len(wanted)
        unwanted_count += len(long_enough) - len(wanted)
        for items in wanted:
            parts = (part for n in range(len(items)) for part in combinations(items, n + 1))
            for part in parts if objective.may_extend else ():
                for item in part:
                    prefix = itemset(tuple(each for each in part if each != item))
                    assert objective.may_extend(context, prefix, item, supports[part])
            for item in range(1, 7) if Shortcut.DOMINANCE in objective.shortcuts else ():
                longer = tuple(sorted({*items, item}))
                assert supports.get(longer) != supports[items] or longer in wanted
    assert min(wanted_count, unwanted_count) > 20


def test_fractions_of_averages():
    chance = random.Random(0)
    pairs = [
        (chance.randint(-(2**bits), 2**bits), chance.randint(1, 2**length_bits - 1))
        for bits in (4, 62)
        for length_bits in (3, 31)
        for _ in range(100)
    ]
    expected = [math.ceil(Fraction(*pair) % 1 * ONE) for pair in pairs]
    assert fraction_of(*np.array(pairs).T).tolist() == expected


@pytest.mark.parametrize(("seed", "measure"), [(0, "total"), (1, "total"), (2, "average")])
def test_local_and_subtree_utility(seed, measure):
    """At every node, each wanted itemset below it is in a branch whose bound it does not pass."""
    chance, checked = random.Random(seed), 0
    for _ in range(40):
        baskets = draw_baskets(chance)
        options = {"min_length": chance.randint(1, 3), "max_length": chance.choice([3, 4, 99])}
        options["measure"] = measure
        best = naive.mine(baskets, top_k=30 if measure == "average" else 8, **options)
        least = -naive.best_first(best[-1], measure)[0] if best else 0
        options |= {"min_utility": least} if least > 0 else {"min_support": 1}
        rows = naive.mine(baskets, **options)[:200]
        wanted = {row[0]: math.floor(-naive.best_first(row, measure)[0]) for row in rows}
        state = SearchState(
            problem_of(baskets, [(0, len(baskets))], options), np.zeros(1, np.int64), 12, 11
        )
        numbers, below = state.space.root.items["number"], {0: wanted}
        for _ in range(300):
            depth = int(state.registers["depth"])
            state.advance(1)
            stack, now = state.space.stack, int(state.registers["depth"])
            if (
                now < ROOT
                or not state.space.listing[0]["is_running"]
                or state.space.listing[0]["is_reported"]
            ):
                if now < 0 <= depth:
                    break
                continue
            frame, parent = stack.frames[now], stack.frames[now - 1]
            own = (
                below[0]
                if now == ROOT
                else below[now - 1][stack.branches[parent["next_branch"] - 1]["item"]]
            )
            prefix = set(numbers[stack.prefix[: frame["length"]]].tolist())
            optional = set(
                numbers[state.space.options["item"][: state.space.listing[0]["count"]]].tolist()
            )
            assert all(prefix <= set(itemset) for itemset in own)
            left, below[now] = {each for each in own if set(each) - prefix - optional}, {}
            for branch in stack.branches[frame["next_branch"] : frame["branch_top"]]:
                first = stack.database if now > ROOT else state.space.root.database
                rows = first.transactions[branch["first"] : branch["stop"]]
                held = [
                    set(numbers[first.items[row["live"] - 1 : row["stop"]]].tolist())
                    for row in rows
                ]
                inside = {
                    each
                    for each in left
                    if numbers[branch["item"]] in each
                    and any(set(each) - prefix <= row for row in held)
                }
                assert all(wanted[each] <= branch["bound"] for each in inside)
                below[now][branch["item"]], left, checked = (
                    inside,
                    left - inside,
                    checked + len(inside),
                )
            assert left == set()
            state.take_block()
    assert checked > 500
