"""Small inputs of the kinds that break other miners."""

import math
from decimal import Decimal

import duckdb
import pytest
import shop
from shop import lines_of

SIXTY = [f"{number:02}" for number in range(60)]


@pytest.mark.parametrize(
    ("baskets", "options", "expected"),
    [
        ([[("a", 3), ("a", 4), ("b", 5)]], {"min_utility": 7}, {"a": 7, "ab": 12}),
        ([{"a": 10, "b": -8}], {"min_utility": 5}, {"a": 10}),
        ([{"a": 1, "b": 10}, {"b": -1}], {"min_utility": 11}, {"ab": 11}),
        ([{"a": 5, "g": 0}], {"min_utility": 5}, {"a": 5, "ag": 5}),
        ([{"a": 1_500_000_000}] * 2, {"min_utility": 3_000_000_000}, {"a": 3_000_000_000}),
        ([{"a": 7}, {"b": 18}], {"min_share": 0.28}, {"a": 7, "b": 18}),
        (
            [{"a": 20}, {"a": 4, "b": 1}, {"a": 12, "b": 1, "c": 9}],
            {"min_utility": 21, "containing": ["a"], "max_length": 2, "kind": "maximal"},
            {"ac": 21},
        ),
        ([dict.fromkeys("abcdefghijk", 1)], {"min_utility": 11}, {"abcdefghijk": 11}),
        ([{"b": 5}, {"a": 5}], {"top_k": 1}, {"a": 5}),
        ([{"t": 900}, {"e": 1, "h": 2}], {"top_k": 1, "containing": ["e"]}, {"eh": 3}),
        ([{"t": 900}, {"e": 1, "h": 2}], {"top_k": 1, "containing": "e"}, {"eh": 3}),
        ([{"t": 900}, {"e": 1, "h": 2}], {"top_k": 1, "min_length": 2}, {"eh": 3}),
        ([{"a": 1}], {"top_k": 1, "containing": ["never sold"]}, {}),
        ([{"a": 3, None: 4}], {"min_utility": 1, "nulls": "skip"}, {"a": 3}),
        ([{"a": 3}], {"min_utility": 1e30}, {}),
        ([{"a": 3, "b": 3}], {"min_utility": 5, "max_length": 1}, {}),
    ],
)
def test_small_cases(con, baskets, options, expected):
    shop.load(con, lines_of(*baskets))
    assert shop.earnings(con, **options) == expected


def test_a_share_means_the_fraction_it_was_computed_from(con):
    shop.load(con, lines_of({"a": 5}, {"b": 1}))
    assert len(con.execute("FROM hui_mine('sales', min_share := 5 / 6)").fetchall()) == 1


def test_repeated_lines_count_once_in_support(con):
    shop.load(con, lines_of([("a", 3), ("a", 4)]))
    assert shop.mined(con, min_utility=1) == [(("a",), 7, 1)]


@pytest.mark.usefixtures("compiled")
class TestOneLongBasket:
    """Each has 2**60 candidates, so an answer at all shows that they were not listed."""

    def mined(self, con, basket, **options):
        shop.load(con, lines_of(basket))
        return [(list(row[0]), row[1]) for row in shop.mined(con, timeout=60, **options)]

    @pytest.mark.parametrize("options", [{}, {"min_length": 5}, {"max_length": 30}])
    def test_explosion(self, con, options):
        with pytest.raises(duckdb.Error, match=r"more than 10,000,000 rows.*top_k.*max_results"):
            self.mined(con, dict.fromkeys(SIXTY, 1), min_utility=1, **options)

    def test_top_k(self, con):
        assert self.mined(con, dict.fromkeys(SIXTY, 1), top_k=3) == [
            (SIXTY, 60),
            (SIXTY[:59], 59),
            (SIXTY[:58] + SIXTY[59:], 59),
        ]

    @pytest.mark.parametrize("length", [4, 2000])
    def test_top_k_of_two_thousand_items(self, con, length):
        lines = (
            "(SELECT basket, item, item AS utility FROM range(3) b(basket), range(1, 2001) i(item))"
        )
        rows = shop.mined(con, source=lines, top_k=2, max_length=length, timeout=60)
        best = tuple(range(2001 - length, 2001))
        second = (1996, *best[1:]) if length == 4 else best[1:]
        assert rows == [(each, 3 * sum(each), 3) for each in (best, second)]

    def test_top_k_of_one_length(self, con):
        rows = self.mined(con, dict.fromkeys(SIXTY, 1), top_k=2, max_length=30)
        assert rows == [(SIXTY[:30], 30), (SIXTY[:29] + SIXTY[30:31], 30)]

    @pytest.mark.parametrize("earner", ["!", "a"])
    def test_top_k_among_gifts(self, con, earner):
        rows = self.mined(con, {earner: 9} | dict.fromkeys(SIXTY, 0), top_k=3)
        assert rows == [([earner], 9), (sorted([earner, "00"]), 9), (sorted([earner, "01"]), 9)]

    def test_top_k_among_losses(self, con):
        rows = self.mined(con, dict.fromkeys(SIXTY, -1), top_k=62)
        assert rows[59:] == [(["59"], -1), (["00", "01"], -2), (["00", "02"], -2)]

    def test_long_top_k_among_losses(self, con):
        rows = self.mined(con, dict.fromkeys(SIXTY, -1), top_k=2, min_length=20)
        assert rows == [(SIXTY[:20], -20), (SIXTY[:19] + SIXTY[20:21], -20)]

    @pytest.mark.parametrize("kind", ["closed", "maximal"])
    def test_condensed(self, con, kind):
        assert self.mined(con, dict.fromkeys(SIXTY, 1), min_utility=1, kind=kind) == [(SIXTY, 60)]

    def test_maximal_with_losses(self, con):
        basket = dict.fromkeys(SIXTY, -1) | {"a": 100}
        assert self.mined(con, basket, min_utility=1, kind="maximal") == [([*SIXTY, "a"], 40)]


def test_sampling_refuses_only_what_is_too_many(con, compiled, monkeypatch):
    """Each basket lacks one item, so every itemset but the whole is closed."""
    monkeypatch.setattr("duckhui.mining.coui.explosion._SECONDS_BEFORE_SAMPLING", 0.04)

    def closed(items, max_results):
        pairs = f"range({items}) b(basket), range({items}) i(item)"
        lines = f"(SELECT basket, item, 1 utility FROM {pairs} WHERE basket <> item)"
        options = {"kind": "closed", "min_utility": 1, "max_results": max_results, "timeout": 20}
        return con.execute("SELECT count(*) " + shop.call("hui_mine", lines, **options)).fetchall()

    assert closed(20, 2**20 - 2) == [(2**20 - 2,)]
    with pytest.raises(duckdb.Error, match="more than 1,000,000,000 rows"):
        closed(60, 10**9)


def test_max_results_is_exact_and_counts_all_groups(con):
    shop.load(con, lines_of(dict.fromkeys("abcd", 1), dict.fromkeys("abcd", 1)))
    assert len(shop.mined(con, min_utility=1, group_by="basket", max_results=30)) == 30
    with pytest.raises(duckdb.Error, match="more than 29 rows"):
        shop.mined(con, min_utility=1, group_by="basket", max_results=29)


@pytest.mark.parametrize(
    ("values", "type_", "threshold", "expected"),
    [
        ("SELECT 19.99 FROM range(100000)", "DOUBLE", 1999000, 1999000.0),
        ("VALUES (0.1), (0.7)", "DOUBLE", 0.8, 0.8),
        ("VALUES (0.1), (0.7)", "FLOAT", 0.8, 0.8),
        ("VALUES (3 * 2.55::DOUBLE)", "DOUBLE", 7.65, 7.65),
        ("VALUES (1e-20), (2e-20)", "DOUBLE", 3e-20, 3e-20),
        ("VALUES (1234567890123456), (1)", "DOUBLE", 1, 1234567890123457.0),
        ("VALUES (1 / 3), (1e9)", "DOUBLE", 1, 1000000000.333333333),
        ("VALUES (4e18::HUGEINT), (1)", "HUGEINT", 1, 4 * 10**18 + 1),
        (
            "VALUES (1234567890123456.78), (0.01)",
            "DECIMAL(38, 18)",
            1,
            Decimal("1234567890123456.79"),
        ),
    ],
)
def test_arithmetic_is_exact(con, values, type_, threshold, expected):
    con.execute(
        f"CREATE TABLE sales AS SELECT row_number() OVER () AS basket, 'a' AS item, "
        f"value::{type_} AS utility FROM ({values}) t(value)"
    )
    query = shop.call("hui_mine", "sales", min_utility=threshold)
    assert con.execute(f"SELECT utility {query}").fetchall() == [(expected,)]


@pytest.mark.parametrize(
    ("given", "returned"),
    [
        ("TINYINT", "BIGINT"),
        ("HUGEINT", "BIGINT"),
        ("DECIMAL(9,2)", "DECIMAL(38,2)"),
        ("DECIMAL(9,0)", "DECIMAL(38,0)"),
        ("FLOAT", "DOUBLE"),
    ],
)
def test_no_rows_give_the_usual_columns(con, given, returned):
    shop.load(con, [], f"basket INTEGER, item SMALLINT, utility {given}")
    result = con.sql(shop.call("hui_mine", "sales", top_k=5))
    assert result.columns == ["itemset", "utility", "support", "share"]
    assert list(map(str, result.types)) == ["SMALLINT[]", returned, "BIGINT", "DOUBLE"]
    assert result.fetchall() == []


@pytest.mark.parametrize(
    ("type_", "items"),
    [
        ("VARCHAR", ["007", "7", "a, b", "it's", "é", "$item", '"']),
        ("BIGINT", [10**12, 10**12 + 1]),
        ("DATE", ["2024-01-01", "2023-05-05"]),
        ("UUID", ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "00eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"]),
        ("ENUM('z', 'it''s, (a)')", ["z", "it's, (a)"]),
    ],
)
def test_items_come_back_unchanged(con, type_, items):
    shop.load(con, lines_of(dict.fromkeys(items, 1)), f"basket INT, item {type_}, utility INT")
    (expected,) = con.execute("SELECT list(item ORDER BY item) FROM sales").fetchall()[0]
    assert shop.mined(con, top_k=1, containing=items) == [(tuple(expected), len(items), 1)]


def test_baskets_of_different_groups_are_apart(con):
    lines = [("X", 1, "a", 3), ("Y", 1, "b", 4), (None, 2, "a", 5)]
    shop.load(con, lines, "Store VARCHAR, basket INTEGER, item VARCHAR, utility INTEGER")
    result = con.sql(shop.call("hui_mine", "sales", top_k=9, group_by=["store"]))
    assert result.columns[0] == "Store"
    assert [row[:3] for row in result.fetchall()] == [
        ("X", ["a"], 3),
        ("Y", ["b"], 4),
        (None, ["a"], 5),
    ]


def test_share_is_null_without_a_positive_total(con):
    shop.load(con, lines_of({"a": 3, "b": -3}))
    assert con.execute(shop.call("hui_mine", "sales", min_utility=1)).fetchall() == [
        (["a"], 3, 1, None)
    ]


def test_a_lift_on_the_limit_counts(con):
    shop.load(con, lines_of(*[dict.fromkeys("abc", 1)] * 7, *[{"z": 1}] * 14))
    assert math.isclose((1 / 3) / (1 / 3) ** 3, 9)
    assert shop.earnings(con, min_utility=1, min_lift=9) == {"abc": 21}
