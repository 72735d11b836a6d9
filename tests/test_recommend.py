"""hui_recommend."""

from collections import defaultdict
from fractions import Fraction

import duckdb
import naive
import naive_chance
import pandas as pd
import pytest
import shop
from hypothesis import given, settings
from hypothesis import strategies as st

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


OPTIONS = st.fixed_dictionaries(
    {
        "min_support": st.sampled_from([1, 1, 2, 0.25]),
        "min_adjusted_lift": st.sampled_from([0.01, 0.01, 1.07]),  # Rounding meets neither.
        "max_p_value": st.sampled_from([1, 1, 0.6]),
        "max_length": st.integers(2, 4),
        "rank_by": st.sampled_from(["utility", "confidence"]),
    },
    optional={
        "top_k": st.integers(1, 5),
        "top_itemsets": st.integers(1, 12),
        "min_confidence": st.sampled_from([0.25, 0.5]),
        "consequent": st.lists(st.sampled_from("abcdez"), min_size=1, max_size=4, unique=True),
        "excluding": st.sampled_from([["f"], ["f", "g"]]),
        "group_by": st.just("basket % 2"),
    },
)
CARTS = st.lists(st.lists(st.sampled_from(shop.ITEMS + "y"), max_size=5), min_size=3, max_size=8)


@settings(max_examples=settings().max_examples // 2)
@given(shop.sales(most_baskets=14), CARTS, OPTIONS)
def test_against_brute_force(shared_con, lines, carts, options):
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


@pytest.mark.slow
def test_carts_as_people_have_them(cafe, tmp_path):
    (tmp_path / "carts.csv").write_text("id;name\n1;jam\n")
    frame = pd.DataFrame({"id": [1], "name": ["jam"]})
    for carts in ([["jam"], []], frame, tmp_path / "carts.csv"):
        found = duckhui.recommend("sales", carts, con=cafe, label="upper(name)", **COLUMNS)
        rows = found.select("basket, item, item_label, antecedent_labels").fetchall()
        assert rows == [(1, "tea", "TEA", ["JAM"])]
    assert duckhui.recommend("sales", [], con=cafe, **COLUMNS).fetchall() == []


@pytest.mark.parametrize(
    ("carts", "options", "message"),
    [
        ("(SELECT 1 AS id)", {}, "In carts: .*name"),
        ("sales", {"max_length": 1}, "a rule needs 2 items"),
        ("sales", {"max_results": 3}, "more than 3 rows"),
        ("(SELECT 1 AS id, NULL::VARCHAR AS name)", {}, "NULL"),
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
