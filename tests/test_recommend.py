"""hui_recommend."""

import random
from collections import defaultdict
from fractions import Fraction

import duckdb
import naive
import naive_chance
import pandas as pd
import pytest
import shop
import spilling

import duckhui
from duckhui.cli.commands import app


def naive_rules(
    baskets, *, rank_by="utility", min_support=5, max_length=2, consequent=None, min_confidence=0,
    min_adjusted_lift=1.5, max_p_value=0.001, top_itemsets=50_000,
):  # fmt: skip
    """Rows of (item, antecedent, confidence, adjusted_lift, expected_utility), best first."""
    itemsets = {
        itemset
        for shortest, longest in ((2, 2), (3, max_length))
        for containing in ([[item] for item in consequent] if consequent else [[]])
        for itemset, *_ in naive.mine(
            baskets, top_k=top_itemsets, min_support=min_support, containing=containing,
            min_length=shortest, max_length=longest,
        )
    }  # fmt: skip
    rules = []
    for itemset, item in ((own, item) for own in itemsets for item in own):
        rest, support = [each for each in itemset if each != item], naive.support(baskets, itemset)
        expected = naive_chance.expected_of_split(baskets, rest, [item])
        confidence, lift = Fraction(support, naive.support(baskets, rest)), support / expected
        earned = naive.utility(baskets, itemset, [item])
        gain = earned / naive.support(baskets, rest) * (1 - 1 / lift)
        if (
            item in (consequent or itemset)
            and confidence >= min_confidence
            and lift >= min_adjusted_lift
            and naive_chance.poisson_tail(support, expected) <= max_p_value
            and (rank_by == "confidence" or (earned > 0 and lift > 1))
        ):
            order = -(gain if rank_by == "utility" else confidence), -support, len(rest)
            rules.append((order, item, rest, confidence, lift, gain))
    return [rule[1:] for rule in sorted(rules)]


def naive_suggestions(rules, cart, top_k):
    best = {}
    for item, antecedent, *measures in rules:
        if item not in cart and set(antecedent) <= set(cart):
            best.setdefault(item, (item, antecedent, *map(pytest.approx, measures)))
    return list(best.values())[:top_k]


LOOSENED = {
    "min_support": [1, 2, 0.2],
    "min_adjusted_lift": [0.01, 0.83, 1.07],  # Rounding meets none of them.
    "max_p_value": [1, 0.6],
    "max_length": [2, 3, 4],
    "rank_by": ["utility", "confidence"],
}
OPTIONAL = {
    "top_k": [1, 2, 9],
    "top_itemsets": [2, 5, 12],
    "min_confidence": [0.25, 0.5],
    "consequent": [["a"], ["b", "c", "z"], list("abcde")],
    "excluding": [["f"], ["f", "g"]],
    "group_by": ["basket % 2"],
}


@pytest.mark.parametrize(("seed", "count"), [(0, 8), pytest.param(1, 30, marks=pytest.mark.slow)])
def test_against_brute_force(shared_con, seed, count):
    chance, served = random.Random(seed), 0
    for _ in range(count * naive.THOROUGHNESS):
        least = chance.choice([1, 0, -5])
        baskets = (
            [(item, chance.randint(least, 9)) for item in chance.choices(shop.ITEMS, k=size)]
            for size in chance.choices(range(1, 8), k=30)
        )
        carts = [chance.choices(shop.ITEMS + "y", k=size) for size in (0, 1, 2, 3, 3, 4, 5, 9)]
        options = {name: chance.choice(values) for name, values in LOOSENED.items()}
        options |= {n: chance.choice(own) for n, own in OPTIONAL.items() if chance.random() < 0.35}
        served += compare(shared_con, shop.lines_of(*baskets), carts, options) > 0
    assert served > count // 2


def compare(shared_con, lines, carts, options):
    """Returns the number of suggestions."""
    shop.load(shared_con, lines)
    cart_lines = [(number, item) for number, cart in enumerate(carts) for item in cart]
    shop.load(shared_con, cart_lines, "basket INTEGER, item VARCHAR", "carts")
    rows = duckhui.recommend("sales", "carts", con=shared_con, **options).fetchall()
    top_k, excluding = options.pop("top_k", 3), options.pop("excluding", ())
    groups, expected = 2 if options.pop("group_by", None) else 1, []
    for group in range(groups):
        own = naive.to_baskets((line for line in lines if line[0] % groups == group), excluding)
        rules = naive_rules(own, **options)
        for number in range(group, len(carts), groups):
            best = enumerate(naive_suggestions(rules, carts[number], top_k), start=1)
            expected += [(*[group] * (groups > 1), number, rank, *row) for rank, row in best]
    assert rows == expected
    return len(rows)


@pytest.fixture
def cafe(con):
    """Scones mostly go with tea, jam earns more, and every basket has a tray."""
    kinds = [["tea", "scone"]] * 3 + [["tea", "jam"]] * 2 + [[n, n + "s"] for n in "abcdefghij"]
    prices = defaultdict(lambda: 1, jam=5)
    baskets = ({item: prices[item] for item in [*own, "tray"]} for own in kinds * 20)
    shop.load(con, shop.lines_of(*baskets), "id INTEGER, name VARCHAR, paid DECIMAL(5, 2)")
    return con


COLUMNS = {"basket": "id", "item": "name", "utility": "paid"}


def test_the_defaults_offer_what_goes_with_a_part_of_the_cart(cafe):
    def offers(**options):
        carts = "(SELECT 'mine' AS id, unnest(['tea', 'new', 'tea']) AS name)"
        query = shop.call("hui_recommend", "sales", carts, **COLUMNS, **options)
        return cafe.sql(f"SELECT basket, rank, item, antecedent, confidence {query}").fetchall()

    assert offers() == [("mine", 1, "jam", ["tea"], 0.4), ("mine", 2, "scone", ["tea"], 0.6)]
    assert offers(rank_by="confidence", top_k=1) == [("mine", 1, "scone", ["tea"], 0.6)]


def test_carts_may_hold_labels_and_groups_of_another_type(cafe):
    sales = "(SELECT *, '0' AS shop FROM sales UNION ALL SELECT -1, 'a', 1, 'web')"
    carts = "(SELECT 1 AS id, 'JAM' AS name, 0 AS shop)"
    found = duckhui.recommend(
        sales, carts, con=cafe, label="upper(name)", group_by="shop", **COLUMNS
    )
    assert found.select("shop, item").fetchall() == [("0", "tea")]


def test_by_confidence_a_best_seller_needs_no_great_lift(con):
    baskets = [["toast", "coffee"]] * 900 + [["toast", "jam"]] * 100
    baskets += [["bun", "coffee"]] * 700 + [["bun", "tea"]] * 300

    def offers(**options):
        found = duckhui.recommend(baskets, [["toast"]], con=con, rank_by="confidence", **options)
        return found["item"].fetchall()

    assert offers() == [("coffee",), ("jam",)]
    assert offers(min_adjusted_lift=1.5) == [("jam",)]


def test_min_support_only_narrows_the_rules_of_a_consequent(cafe):
    rules = duckhui.rules("sales", consequent=["jam"], min_support=5, con=cafe, **COLUMNS)
    assert sorted(rules["antecedent"].fetchall()) == [(["tea"],), (["tray"],)]


@pytest.mark.slow
def test_carts_as_people_have_them(cafe, tmp_path):
    (tmp_path / "carts.csv").write_text("id;name\n1;jam\n")
    frame = pd.DataFrame({"id": [1], "name": ["jam"]})
    for carts in ([["jam"], []], frame, tmp_path / "carts.csv"):
        found = duckhui.recommend("sales", carts, con=cafe, label="upper(name)", **COLUMNS)
        rows = found.select("basket, item, item_label, antecedent_labels").fetchall()
        assert rows == [(1, "tea", "TEA", ["JAM"])]
    assert duckhui.recommend("sales", [], con=cafe, **COLUMNS).fetchall() == []


@pytest.mark.slow
def test_the_rows_are_the_same_past_memory_limit(cafe, monkeypatch):
    options = COLUMNS | {"con": cafe, "max_length": 3, "consequent": ["tea", "jam", "as"]}
    in_memory = duckhui.recommend("sales", "(FROM sales WHERE name <> 'jam')", **options).fetchall()
    spilling.limit_lines(monkeypatch, cafe, 200)
    spilled = duckhui.recommend("sales", "(FROM sales WHERE name <> 'jam')", **options).fetchall()
    assert spilled == in_memory != []


@pytest.mark.parametrize(
    ("carts", "options", "message"),
    [
        ("(SELECT 1 AS id)", {}, "In carts: .*name"),
        ("sales", {"max_length": 1}, "a rule needs 2 items"),
        ("sales", {"max_results": 3}, "more than 3 rows"),
        ("(SELECT 1 AS id, NULL::VARCHAR AS name)", {}, "of carts is NULL"),
        ("(SELECT 1 AS id, ['tea'] AS name)", {}, "is a list .*unnest it"),
    ],
)
def test_refusals(cafe, carts, options, message):
    with pytest.raises(duckdb.Error, match=message):
        cafe.execute(shop.call("hui_recommend", "sales", carts, **COLUMNS, **options)).fetchall()


@pytest.mark.slow
def test_more_suggestions_than_one_burst_holds(cafe):
    carts = "(SELECT range AS id, 'tea' AS name FROM range(40_000))"
    found = duckhui.recommend("sales", carts, con=cafe, **COLUMNS)
    counts = found.aggregate("rank, item, count(DISTINCT basket)").order("rank").fetchall()
    assert counts == [(1, "jam", 40_000), (2, "scone", 40_000)]


@pytest.mark.slow
def test_the_command(cafe, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cafe.execute("COPY sales TO 'sales.csv'")
    (tmp_path / "carts.csv").write_text("id,name\n12345,jam\n")
    words = [
        "recommend",
        "sales.csv",
        "--carts",
        "carts.csv",
        "--basket",
        "id",
        "--item",
        "name",
        "--utility",
        "paid",
    ]
    app([*words, "--label", "upper(name)"], standalone_mode=False)
    assert capsys.readouterr().out.splitlines()[1].split()[:4] == ["12345", "1", "TEA", "JAM"]
    app([*words, "-o", "report.html"], standalone_mode=False)
    assert "Cart 12345 is first offered tea" in (tmp_path / "report.html").read_text("utf-8")
