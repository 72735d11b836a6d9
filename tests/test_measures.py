"""hui_score, hui_baskets and hui_rules."""

import random

import duckdb
import naive
import naive_chance
import pytest
import shop
import spilling
from hypothesis import given, settings
from hypothesis import strategies as st

import duckhui


def approximately(row):
    return tuple(
        each if isinstance(each, list | tuple | str) else pytest.approx(each) for each in row
    )


def expected_score(baskets, itemset):
    itemset = sorted(set(itemset))
    own = naive.holding(baskets, itemset)
    earned = naive.utility(baskets, itemset)
    parts = [naive.utility(baskets, itemset, [item]) for item in itemset]
    supports = [naive.support(baskets, [item]) for item in itemset]
    return (
        *(itemset, earned, len(own), naive.ratio(earned, naive.total(baskets)), parts),
        naive.ratio(max(parts), earned),
        naive.ratio(max((naive.utility([basket], itemset) for basket in own), default=0), earned),
        naive.total(own),
        naive.lift(baskets, itemset) if all(supports) else None,
        naive.bond(baskets, itemset) if any(supports) else None,
        naive.all_confidence(baskets, itemset) if any(supports) else None,
        *naive_chance.measures(baskets, itemset, naive_chance.expected_support(baskets, itemset)),
    )


ITEMSETS = st.lists(st.sampled_from(shop.ITEMS + "yz"), min_size=1, max_size=9)


@given(shop.sales(), st.lists(ITEMSETS, max_size=8))
def test_score(shared_con, lines, itemsets):
    shop.load(shared_con, lines)
    shop.load(shared_con, [(itemset,) for itemset in itemsets], "itemset VARCHAR[]", "wanted")
    rows = shared_con.execute("FROM hui_score('sales', 'wanted')").fetchall()
    baskets = naive.to_baskets(lines)
    assert rows == [approximately(expected_score(baskets, itemset)) for itemset in itemsets]


@given(shop.sales(), ITEMSETS)
def test_baskets(shared_con, lines, itemset):
    shop.load(shared_con, lines)
    expected = []
    for number in {line[0] for line in lines}:
        basket = naive.to_baskets(line for line in lines if line[0] == number)
        if naive.support(basket, itemset):
            expected.append((number, naive.utility(basket, set(itemset)), naive.total(basket)))
    rows = shared_con.execute(shop.call("hui_baskets", "sales", itemset)).fetchall()
    assert rows == sorted(expected, key=lambda row: (-row[1], row[0]))


@given(
    shop.sales(),
    shop.options(thresholds=("min_utility", "top_k", "min_support"), measures=["total"]),
    st.fixed_dictionaries(
        {},
        optional={
            "min_confidence": st.sampled_from([0.5, 0.6, 1]),
            "antecedent": shop.some_items(2),
            "consequent": shop.some_items(4),
        },
    ),
)
def test_rules(shared_con, lines, options, rule_options):
    options |= rule_options
    if "antecedent" in options:
        for name in ("min_length", "max_length", "excluding"):
            options.pop(name, None)
    elif "max_length" in options:
        options["max_length"] += 1
    if "consequent" in options:
        taken = {*options.get("antecedent", ()), *options.get("excluding", ())}
        options["consequent"] = sorted({*options["consequent"], "z"} - taken)
    shop.load(shared_con, lines)
    rows = duckhui.rules("sales", con=shared_con, **options).fetchall()
    baskets, expected = naive.to_baskets(lines, options.get("excluding", ())), []
    for rest, consequent, *others in naive.rules(baskets, **options):
        by_chance = naive_chance.expected_of_split(baskets, rest, [consequent])
        others += naive_chance.measures(baskets, (*rest, consequent), by_chance)
        expected.append(approximately((list(rest), consequent, *others)))
    assert rows == expected


@settings(max_examples=settings().max_examples // 3)
@given(shop.sales(), ITEMSETS, st.lists(st.sampled_from([None, "x", "y"]), min_size=9, max_size=9))
def test_buyers(shared_con, lines, itemset, customers):
    lines = [(*line, customers[line[0] - 1]) for line in sorted(lines)]
    shop.load(shared_con, lines, "basket INTEGER, item VARCHAR, utility INTEGER, who VARCHAR")
    baskets = naive.to_baskets(line[:3] for line in lines)
    wanted = f"(SELECT {shop.sql_value(itemset)} AS itemset)"
    scores = duckhui.score("sales", wanted, customer="who", con=shared_con)
    expected = naive_chance.buyers(baskets, customers[: len(baskets)], itemset)
    assert scores.select("customers, top_customer_share").fetchall() == [approximately(expected)]


def test_score_passes_on_the_columns_that_it_does_not_compute(con):
    shop.load(con, shop.lines_of({"a": 3, "b": 3}))
    wanted = (
        "(SELECT 'x' AS \"my note\", ['a'] AS itemset, 99 AS Utility, 7 AS units, 8 AS expected)"
    )
    scores = duckhui.score("sales", wanted, con=con)
    assert scores.columns[-4:] == ["p_value", "my note", "units", "expected"]
    assert scores.select('utility, "my note", units, expected').fetchall() == [(3, "x", 7, 8)]


def test_rules_between_items_that_do_not_qualify_alone(con):
    shop.load(con, shop.lines_of({"a": 3, "b": 3}))
    rules = con.sql("FROM hui_rules('sales', min_utility := 5, label := 'upper(item)')")
    assert rules.select(
        "antecedent, consequent, confidence, antecedent_labels, consequent_label"
    ).fetchall() == [
        (["b"], "a", 1, ["B"], "A"),
        (["a"], "b", 1, ["A"], "B"),
    ]


def test_many_rules_from_one_antecedent(con):
    lines = "(SELECT i AS basket, unnest([0, i]) AS item, 1 AS utility FROM range(1, 50001) t(i))"
    rules = duckhui.rules(lines, con=con, antecedent=[0])
    assert rules.aggregate("count(*), max(confidence)").fetchall() == [(50_000, 1 / 50_000)]


def test_a_consequent_alone_asks_for_rules_from_one_item(con):
    shop.load(con, shop.lines_of(dict.fromkeys(range(60), 1)), "basket INT, item INT, utility INT")

    def lengths(**options):
        rules = duckhui.rules("sales", con=con, consequent=[0, 1], **options)
        return dict(rules.aggregate("len(antecedent), count(*)").fetchall())

    assert lengths() == lengths(min_confidence=0.5) == {1: 2 * 59}
    assert lengths(containing=[7, 8]) == {2: 2}
    assert lengths(max_length=3) == {1: 2 * 59, 2: 59 * 58}
    assert lengths(top_k=3) == {59: 2, 58: 1}


@pytest.mark.parametrize("most_lines", [None, 8])
def test_top_k_counts_only_the_rules_to_a_consequent(con, monkeypatch, most_lines):
    """The best itemset has a sure rule, but to its other item."""
    shop.load(con, shop.lines_of({"a": 50, "c": 1}, *[{"a": 1}] * 9, {"b": 1, "c": 1}))
    if most_lines:
        spilling.limit_lines(monkeypatch, con, most_lines)
    rules = duckhui.rules("sales", con=con, consequent=["c"], top_k=1, min_confidence=0.5)
    assert rules.select("antecedent, consequent").fetchall() == [(["b"], "c")]


def test_max_results_counts_rules(con):
    shop.load(con, shop.lines_of({"a": 3, "b": 3}))
    with pytest.raises(duckdb.Error, match="more than 1 rows"):
        con.execute("FROM hui_rules('sales', min_utility := 5, max_results := 1)").fetchall()


@pytest.fixture
def quarters(con):
    lines = [(1, 1, "a", 1.5), (1, 1, "b", 2), (1, 2, "c", 1), (2, 3, "a", 4), (2, 3, "b", 0.25)]
    shop.load(con, lines, "quarter INTEGER, basket INTEGER, item VARCHAR, utility DECIMAL(5, 2)")
    return con


def test_last_quarters_itemsets_on_this_quarters_sales(quarters):
    rows = quarters.sql("""
        WITH earlier AS (FROM hui_mine('(FROM sales WHERE quarter = 1)', top_k := 9))
        SELECT itemset, utility, item_utilities, labels
        FROM hui_score('(FROM sales WHERE quarter = 2)', 'earlier', label := 'upper(item)')
    """).fetchall()
    assert rows == [
        (["a", "b"], 4.25, [4, 0.25], ["A", "B"]),
        (["b"], 0.25, [0.25], ["B"]),
        (["a"], 4, [4], ["A"]),
        (["c"], 0, [0], ["c"]),
    ]


def test_groups(quarters):
    options = {"con": quarters, "group_by": "quarter"}
    everywhere = duckhui.score("sales", [["b", "a"]], **options)
    assert everywhere.select("quarter, utility, lift").fetchall() == [(1, 3.5, 2), (2, 4.25, 1)]
    best = duckhui.mine("sales", top_k=1, max_length=1, **options)
    at_home = duckhui.score("sales", best, **options)
    assert at_home.select("quarter, itemset, bond").fetchall() == [(1, ["b"], 1), (2, ["a"], 1)]
    assert duckhui.baskets("sales", ["a"], **options).fetchall() == [
        (1, 1, 1.5, 3.5),
        (2, 3, 4, 4.25),
    ]
    rules = duckhui.rules("sales", antecedent="a", **options)
    assert rules.select("quarter, consequent, lift").fetchall() == [(1, "b", 2), (2, "b", 1)]


def test_lift_of_a_long_itemset(con):
    shop.load(
        con,
        shop.lines_of(*[dict.fromkeys(range(200), 1)] * 50, *[{0: 1}] * 50),
        "basket INT, item INT, utility INT",
    )
    (lift,) = duckhui.score("sales", [range(200)], con=con).select("lift").fetchall()[0]
    assert lift == pytest.approx(2.0**198)


@pytest.mark.parametrize(
    ("itemsets", "message"),
    [
        ("sales", "needs a column 'itemset'"),
        ("(SELECT 'a' AS itemset)", "must be a list"),
        ("(SELECT ['a', NULL] AS itemset)", "holds a NULL"),
        ("(SELECT []::VARCHAR[] AS itemset)", "is empty"),
    ],
)
def test_bad_itemsets(quarters, itemsets, message):
    with pytest.raises(duckhui.Error, match=message):
        duckhui.score("sales", itemsets, con=quarters)


def test_more_items_than_have_a_bit(con):
    chance = random.Random(2)
    baskets = [
        {item: chance.randint(-3, 9) for item in chance.sample(range(90), 45)} for _ in range(60)
    ]
    shop.load(con, shop.lines_of(*baskets), "basket INTEGER, item INTEGER, utility INTEGER")
    itemsets = [sorted(chance.sample(range(90), chance.randint(1, 6))) for _ in range(400)]
    scores = duckhui.score("sales", itemsets, con=con).select("support, item_utilities").fetchall()
    assert scores == [
        (naive.support(baskets, each), [naive.utility(baskets, each, [item]) for item in each])
        for each in itemsets
    ]


def test_rules_of_dense_data_take_little_memory(con):
    """Every subset of 11 items is in every basket: 11 million look-ups."""
    con.execute("""
        CREATE TABLE sales AS SELECT i // 11 AS basket, i % 11 AS item, 1 AS utility FROM range(11000) t(i);
        SET threads = 2; SET memory_limit = '350MB'; SET max_temp_directory_size = '1KB'
    """)
    rules = duckhui.rules("sales", con=con, min_utility=1)
    totals = rules.aggregate("count(*), min(consequent_utility), max(consequent_utility)")
    assert totals.fetchall() == [(11 * (2**10 - 1), 1000, 1000)]
