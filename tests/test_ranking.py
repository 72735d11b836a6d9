"""measure := 'average' and 'support', where the random draws of the other tests do not reach."""

from decimal import Decimal
from fractions import Fraction
from itertools import combinations, islice

import naive
import pytest
import shop

import duckhui


@pytest.mark.parametrize(
    ("measure", "worth"), [("average", 1), ("average", 0), ("average", -2), ("support", 3)]
)
@pytest.mark.parametrize("length", [1, 9])
def test_ties_among_all_subsets_of_a_long_basket(compiled, shared_con, measure, worth, length):
    shop.load(
        shared_con, [(1, item, worth) for item in range(80)], "basket INT, item INT, utility INT"
    )
    rows = shop.mined(shared_con, measure=measure, top_k=5, min_length=length, timeout=20)
    assert [row[0] for row in rows] == list(islice(combinations(range(80), length), 5))


def test_a_threshold_between_two_units_rules_out_the_lower(compiled, shared_con):
    """Rounded down, it would admit every subset."""
    lines = [(1, f"x{number}", 1) for number in range(80)] + [(1, "a", 2)]
    shop.load(shared_con, lines)
    for threshold in ({"min_utility": Fraction(3, 2)}, {"min_share": Fraction(3, 2 * 82)}):
        assert len(shop.mined(shared_con, measure="average", timeout=20, **threshold)) == 1 + 80
    assert len(shop.mined(shared_con, measure="average", min_utility=Fraction(4, 3))) == 81 + 3160


def test_averages_that_a_double_cannot_tell_apart(shared_con):
    cents = 2**59
    amounts = {"a": cents, "b": cents + 1, "c": cents + 1, "d": -cents}
    lines = [(1, item, Decimal(amount) / 100) for item, amount in amounts.items()]
    shop.load(shared_con, lines, "basket INTEGER, item VARCHAR, utility DECIMAL(38, 2)")
    for top_k in (4, 15):
        expected = naive.mine(naive.to_baskets(lines), measure="average", top_k=top_k)
        assert shop.mined(shared_con, measure="average", top_k=top_k) == expected


def test_support_without_a_utility_counts_lines(shared_con):
    lines = [(1, "a"), (1, "a"), (1, "a"), (1, "b"), (2, "b")]
    shop.load(shared_con, lines, "basket INTEGER, item VARCHAR")
    rows = shop.mined(shared_con, measure="support", top_k=3)
    assert rows == [(("b",), 2, 2), (("a",), 3, 1), (("a", "b"), 4, 1)]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (duckhui.bundles, {}, "Bundles cannot go with measure := 'average'"),
        (duckhui.mine, {"algorithm": "two_phase"}, "measure := 'average'"),
        (duckhui.mine, {"group_by": "average_utility"}, "name of a result column"),
        (duckhui.rules, {}, "hui_rules has no option measure"),
    ],
)
def test_what_average_cannot_go_with(shared_con, function, options, message):
    shop.load(shared_con, [], "basket INT, item INT, utility INT, average_utility INT")
    with pytest.raises(duckhui.OptionError, match=message):
        function("sales", con=shared_con, measure="average", min_utility=1, **options)
