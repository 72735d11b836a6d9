"""hui_mine against brute force."""

import random
from decimal import Decimal

import duckdb
import naive
import pytest
import shop
from hypothesis import given, settings
from hypothesis import strategies as st

from duckhui.mining import coui, top_k, walker


def check(con, lines, options):
    baskets = naive.to_baskets(lines, options.get("excluding", ()))
    if "min_share" in options and naive.total(baskets) <= 0:
        with pytest.raises(duckdb.Error, match="min_share needs a net total above zero"):
            shop.mined(con, **options)
    else:
        shop.assert_same(shop.mined(con, **options), naive.mine(baskets, **options), options)


@pytest.fixture
def restless(monkeypatch):
    """Pause after every node, so that small inputs split, grow and raise thresholds too."""
    monkeypatch.setattr(coui, "_FIRST_BURST", 1)
    monkeypatch.setattr(coui, "_BURST", 1)
    monkeypatch.setattr(walker, "_SHORTEST_LOG", 1)
    monkeypatch.setattr(walker, "_FIRST_ROOM", 1)
    monkeypatch.setattr(top_k, "_PATIENCE", 0)


@settings(max_examples=3 * settings().max_examples)
@given(shop.sales(), shop.options())
def test_any_options(shared_con, lines, options):
    shared_con.execute("SET threads = 1")
    shop.load(shared_con, lines)
    check(shared_con, lines, options)


@settings(max_examples=3 * settings().max_examples)
@given(shop.sales(), shop.options())
def test_any_options_on_many_threads(shared_con, restless, lines, options):
    shared_con.execute("SET threads = 4")
    shop.load(shared_con, lines)
    check(shared_con, lines, options)


@given(
    shop.sales(),
    shop.options(),
    st.sampled_from(["DECIMAL(9, 3)", "DECIMAL(38, 20)", "DOUBLE", "FLOAT"]),
    st.sampled_from(["0.1", "0.07", "1.001"]),
)
def test_decimals_and_floats(shared_con, lines, options, type_, factor):
    lines = [(basket, item, utility * Decimal(factor)) for basket, item, utility in lines]
    if "min_utility" in options:
        options["min_utility"] = float(options["min_utility"] * Decimal(factor))
    shop.load(shared_con, lines, f"basket INTEGER, item VARCHAR, utility {type_}")
    check(shared_con, lines, options)


@given(st.lists(shop.sales(5), min_size=1, max_size=3), shop.options())
def test_groups_are_mined_alone(shared_con, stores, options):
    lines = [(store, *line) for store, own in enumerate(stores) for line in own]
    shop.load(shared_con, lines, "store INTEGER, basket INTEGER, item VARCHAR, utility INTEGER")
    rows = shared_con.sql(shop.call("hui_mine", "sales", group_by="store", **options)).fetchall()
    for store, own in enumerate(stores):
        baskets = naive.to_baskets(own, options.get("excluding", ()))
        mine = [row[1:] for row in rows if row[0] == store]
        found = [(tuple(itemset), utility, support) for itemset, utility, support, _ in mine]
        shop.assert_same(found, naive.mine(baskets, **options), options)
        for _, utility, _, share in mine:
            assert share == pytest.approx(naive.ratio(utility, naive.total(baskets)))


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_more_items_than_a_row_code_has_bits(con, kind):
    chance = random.Random(1)
    others = [f"x{number}" for number in range(90)]
    baskets = [
        {"hub": 1} | {item: chance.randint(1, 9) for item in chance.sample(others, 3)}
        for _ in range(150)
    ]
    lines = shop.lines_of(*baskets, *baskets[:50])
    shop.load(con, lines)
    check(con, lines, {"min_utility": 1, "kind": kind})


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "options",
    [
        {"min_utility": 150},
        {"top_k": 40, "min_length": 3, "max_length": 5},
        {"min_utility": 60, "kind": "closed", "min_bond": 0.05},
        {"min_utility": 150, "kind": "maximal"},
    ],
)
def test_larger_data(con, restless, seed, options):
    chance = random.Random(seed)
    lowest = -4 if seed % 2 else 0
    lines = shop.lines_of(
        *(
            {item: chance.randint(lowest, 9) for item in chance.sample("abcdefghijk", length)}
            for length in chance.choices(range(1, 10), k=60)
        )
    )
    shop.load(con, lines)
    check(con, lines, options)
