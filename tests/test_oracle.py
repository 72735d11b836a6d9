"""hui_mine against brute force."""

import random
from decimal import Decimal

import duckdb
import naive
import numpy as np
import pytest
import shop
from hypothesis import given, settings
from hypothesis import strategies as st

from duckhui.mining.coui import collectors, state
from duckhui.mining.coui import run as coui
from duckhui.mining.numbering import number_keys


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
    monkeypatch.setattr(coui, "_BURST", 1)
    monkeypatch.setattr(coui, "_MANY_LINES", 20)
    monkeypatch.setattr(state, "_SHORTEST_LOG", 1)
    monkeypatch.setattr(state, "_LONGEST_LOG", 2)
    monkeypatch.setattr(state, "_FIRST_ROOM", 1)
    monkeypatch.setattr(collectors, "_PATIENCE", 0)
    monkeypatch.setattr(state.SearchState, "has_many_ties", True)


@settings(max_examples=3 * settings().max_examples)
@given(shop.sales(), shop.options(), st.sampled_from(["INTEGER", "UINTEGER", "VARCHAR"]))
def test_any_options(shared_con, lines, options, basket_type):
    shared_con.execute("SET threads = 1")
    shop.load(shared_con, lines, f"basket {basket_type}, item VARCHAR, utility INTEGER")
    check(shared_con, lines, options)


@given(shop.sales(), shop.options(), st.sampled_from([("INTEGER", 31), ("BIGINT", 63)]))
def test_integer_keys_of_any_size(shared_con, lines, options, kind):
    type_, bits = kind
    keys = [-(2**bits), -1, 0, 1, 2**12, 2**bits - 2, 2**bits - 1, 7, -(2**20)]
    key_of = dict(zip(shop.ITEMS, keys, strict=False))
    lines = [(keys[basket - 1], key_of[item], utility) for basket, item, utility in lines]
    for name in options.keys() & {"containing", "excluding"}:
        options[name] = [key_of[item] for item in options[name]]
    shop.load(shared_con, lines, f"basket {type_}, item {type_}, utility INTEGER")
    check(shared_con, lines, options)


# Empty, prefixes of each other, with a NUL, and in bytes' order where a signed char has another.
TEXTS = [
    "",
    "a",
    "a\0",
    "a ",
    "Z",
    "é",
    "\U0001f375",
    "a long key, number 1",
    "a long key, number 2",
]
ARROW_LAYOUTS = [
    "",
    "SET arrow_large_buffer_size = true",
    "SET arrow_output_version = '1.5'; SET produce_arrow_string_view = true",
]


@pytest.mark.parametrize("layout", ARROW_LAYOUTS)
def test_text_keys_of_any_bytes(con, layout):
    con.execute(f"{layout}; CREATE TABLE sales (basket VARCHAR, item VARCHAR, utility INTEGER)")
    key_of = dict(zip(shop.ITEMS, TEXTS, strict=False))

    @settings(max_examples=settings().max_examples // 3)
    @given(shop.sales(), shop.options())
    def agrees(lines, options):
        lines = [(TEXTS[basket - 1], key_of[item], utility) for basket, item, utility in lines]
        for name in options.keys() & {"containing", "excluding"}:
            options[name] = [
                key_of[item] for item in options[name] if "\0" not in key_of[item]
            ] or ["Z"]
        con.execute("DELETE FROM sales")
        con.execute(
            "INSERT INTO sales SELECT unnest(?), unnest(?), unnest(?)",
            [*map(list, zip(*lines, strict=True))],
        )
        check(con, lines, options)

    agrees()


@pytest.mark.parametrize("type_", ["DECIMAL(18, 2)", "DECIMAL(38, 2)"])
def test_money_with_more_digits_than_a_double(con, type_):
    amounts = [
        "9999999999999.99",
        "10000000000000.01",
        "-9007199254740993.07",
        "9007199254740993.10",
    ]
    lines = [(place // 2, "abcd"[place], Decimal(each)) for place, each in enumerate(amounts)]
    shop.load(con, lines, f"basket INTEGER, item VARCHAR, utility {type_}")
    check(con, lines, {"top_k": 6})


def test_keys_that_outgrow_their_table():
    keys = np.random.default_rng(1).integers(-(2**15), 2**15, 100_000) << 40
    numbers, distinct = number_keys(keys)
    assert distinct.tolist() == list(dict.fromkeys(keys.tolist()))
    assert (distinct[numbers] == keys).all()


def test_a_required_item_that_the_type_cannot_hold(con):
    shop.load(con, [(1, 1, 5)], "basket INTEGER, item INTEGER, utility INTEGER")
    assert shop.mined(con, top_k=1, containing=[1, 1]) == [((1,), 5, 1)]
    assert shop.mined(con, top_k=1, containing=[1, 2**40]) == []


@settings(max_examples=3 * settings().max_examples)
@given(shop.sales(), shop.options())
def test_any_options_on_many_threads(shared_con, restless, lines, options):
    shared_con.execute("SET threads = 4")
    shop.load(shared_con, lines)
    check(shared_con, lines, options)


@given(
    shop.sales(),
    shop.options(),
    st.sampled_from(["DECIMAL(9, 3)", "DECIMAL(38, 4)", "DECIMAL(38, 20)", "DOUBLE", "FLOAT"]),
    st.sampled_from(["0.1", "0.07", "1.001"]),
)
def test_decimals_and_floats(shared_con, lines, options, type_, factor):
    lines = [(basket, item, utility * Decimal(factor)) for basket, item, utility in lines]
    if "min_utility" in options:
        options["min_utility"] = float(Decimal(options["min_utility"]) * Decimal(factor))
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
        found = [(tuple(itemset), utility, support) for itemset, utility, support, *_ in mine]
        shop.assert_same(found, naive.mine(baskets, **options), options)
        for itemset, utility, _, share, *average in mine:
            assert average == [utility / len(itemset)] * (options.get("measure") == "average")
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


@pytest.mark.parametrize("lowest", [0, -6])
def test_crowded_nodes(con, lowest):
    """More rows than are dealt at once, and nodes large enough to be skimmed."""
    chance = random.Random(lowest)
    lines = shop.lines_of(
        *(
            {"hub": 1}
            | {f"x{n:02}": chance.randint(lowest, 9) for n in chance.sample(range(24), k)}
            for k in chance.choices(range(2, 6), k=3500)
        )
    )
    shop.load(con, lines)
    ranked = naive.mine(naive.to_baskets(lines), min_support=1)
    high = [row for row in ranked if row[1] >= 150]
    # The hub is in every basket, and no other item is in all 15 of an itemset's.
    closed = [row for row in high if row[2] >= 15 and "hub" in row[0]]
    for options, expected in (
        ({"min_utility": 150}, high),
        ({"min_utility": 150, "min_support": 15, "kind": "closed"}, closed),
        ({"top_k": 500}, ranked[:500]),
    ):
        shop.assert_same(shop.mined(con, **options), expected, options)
