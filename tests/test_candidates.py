"""THUI-Mine and Two-Phase from inside, and their limits."""

import pytest
import shop

import duckhui
from duckhui.plan import levels
from duckhui.plan.context import Clock
from duckhui.runtime.budget import Budget


@pytest.fixture
def paper(con):
    shop.load(con, shop.THUI_PAPER)
    return con


@pytest.mark.parametrize(
    ("partitions", "expected"),
    [
        (1, {"AD": (1, 42), "BD": (1, 71), "BE": (1, 71), "DE": (1, 71)}),
        (2, {"AB": (2, 48), "AE": (2, 48), "BD": (1, 123), "BE": (1, 119)}),
        (3, {"AB": (2, 88), "AC": (3, 67), "BC": (3, 40), "BD": (1, 123), "BE": (1, 224)}),
    ],
)
def test_the_papers_filter(paper, partitions, expected):
    options = {"slide": 3, "width": 3 * partitions, "min_utility": 40 * partitions}
    rows = paper.execute(shop.call("hui_filter", "sales", **options)).fetchall()
    assert {
        "".join(pair): (start, twu) for first, pair, start, twu in rows if first == 1
    } == expected


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [("auto", [(1, 5, 1), (2, 5, 1), (3, 1, 0)]), ("two_phase", [(1, 5, 1), (2, 10, 1)])],
)
def test_the_papers_candidates(paper, algorithm, expected):
    result = duckhui.candidates(
        "sales", con=paper, slide=3, width=9, min_utility=120, algorithm=algorithm
    )
    assert (
        result.filter("window_start = 1").select("length, generated, kept").fetchall() == expected
    )


def dense(baskets, items):
    return f"(SELECT basket, item, 1 AS utility FROM range({baskets}) a(basket), range({items}) b(item))"


@pytest.mark.parametrize("algorithm", ["thui", "two_phase"])
@pytest.mark.parametrize(("baskets", "items"), [(1, 400), (1, 20_000), (200, 30)])
def test_exploding_candidates_name_the_search(con, monkeypatch, algorithm, baskets, items):
    if baskets > 1:
        monkeypatch.setattr(levels, "MOST_OCCURRENCES", 10_000)
    options = {"con": con, "slide": baskets, "width": baskets, "min_utility": 1}
    with pytest.raises(duckhui.LimitError, match="algorithm := 'coui'"):
        duckhui.windows(dense(baskets, items), algorithm=algorithm, **options)


def test_remaining_utility_prunes_what_twu_cannot(con):
    options = {"con": con, "slide": 5, "width": 5, "min_share": 1, "algorithm": "thui"}
    assert duckhui.windows(dense(5, 30), **options).select("len(itemset)").fetchall() == [(30,)]


def test_a_timeout_stops_counting(con, monkeypatch):
    """Only the counting steps are left to look at the clock."""
    in_time = Clock.in_time
    monkeypatch.setattr(Budget, "check", lambda budget: None)
    monkeypatch.setattr(
        Clock, "in_time", lambda clock, *row: in_time(clock, *row) if "set_id" in row else "true"
    )
    duckhui.generate("sales", baskets=3000, items=100, con=con)
    with pytest.raises(duckhui.LimitError, match="timeout"):
        duckhui.mine("sales", con=con, min_share=0.05, algorithm="two_phase", timeout=0.001)


def test_rules_by_two_phase(paper):
    options = {"con": paper, "min_utility": 100, "min_lift": 0.8}
    by_search = duckhui.rules("sales", **options).fetchall()
    assert by_search == duckhui.rules("sales", algorithm="two_phase", **options).fetchall() != []


def test_explain_gives_sql_that_runs(paper):
    options = {"con": paper, "slide": 3, "width": 9, "min_utility": 120, "algorithm": "thui"}
    sql = duckhui.explain("sales", **options)
    assert "_hui_pair_twus AS" in sql
    assert sorted(paper.execute(sql).fetchall()) == sorted(
        duckhui.windows("sales", **options).fetchall()
    )
    assert "bond" in duckhui.explain("sales", [["A"]], function="score", con=paper)
