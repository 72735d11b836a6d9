"""hui_windows and hui_changes, with every algorithm."""

from datetime import date, datetime, timedelta

import naive
import pytest
import shop
from hypothesis import given, settings
from hypothesis import strategies as st

import duckhui
from duckhui.plan import thui

ALGORITHMS = ["coui", "thui", "two_phase"]
CANDIDATE_OPTIONS = shop.options(
    ("min_utility", "min_share"),
    ("min_length", "max_length", "containing", "min_support"),
    ("total", "support"),
)
SEARCH_OPTIONS = shop.options(
    constraints=[name for name in shop.CONSTRAINTS if name != "excluding"]
)
ANY_ALGORITHM = st.one_of(
    st.tuples(st.just("auto"), SEARCH_OPTIONS),
    st.tuples(st.sampled_from(["thui", "thui", "two_phase"]), CANDIDATE_OPTIONS),
)
TIMED = "basket INTEGER, item VARCHAR, utility INTEGER, ts {}"


def windows(con, **options):
    rows = duckhui.windows("sales", con=con, **options).fetchall()
    return [(*row[:3], tuple(row[3]), *row[4:6]) for row in rows]


def assert_same(rows, expected, options):
    assert rows == expected if "top_k" in options else sorted(rows) == sorted(expected)


@given(shop.sales(14), ANY_ALGORITHM, st.integers(1, 3), st.integers(1, 4), st.booleans())
def test_count_windows(shared_con, lines, drawn, slide, span, by_levels):
    algorithm, options = drawn
    shop.load(shared_con, lines)
    with pytest.MonkeyPatch.context() as patch:
        if by_levels:
            patch.setattr(thui, "FEW_CANDIDATES", 0)
        rows = windows(shared_con, slide=slide, width=slide * span, algorithm=algorithm, **options)
    expected = naive.mine_windows(naive.count_windows(lines, slide, slide * span), **options)
    assert_same(rows, expected, options)


@st.composite
def timed_sales(draw):
    """Bursts and gaps around month ends, a leap day and both changes of the clock."""
    slides = [(1, "hour", 1), (5, "hour", 5), (1, "day", 24), (1, "week", 168)]
    slides += [(1, "month", 730), (3, "month", 2190)]
    count, unit, hours = draw(st.sampled_from(slides))
    start = draw(
        st.sampled_from(["1999-12-31", "2024-02-28", "2024-03-30 21:00", "2024-10-26 21:00"])
    )
    offsets = st.integers(0, 16).map(lambda halves: timedelta(hours=halves * hours / 2))
    times = [datetime.fromisoformat(start) + draw(offsets) for _ in range(11)]
    later = st.sampled_from([timedelta(0), timedelta(0), timedelta(hours=hours)])
    lines = [(*line, times[line[0]] + draw(later)) for line in draw(shop.sales(10))]
    return lines, f"{count} {unit}", f"{count * draw(st.integers(1, 4))} {unit}"


def load_timed(con, lines, zone):
    con.execute(f"SET TimeZone = '{zone or 'UTC'}'")
    if zone:
        lines = [(*line[:3], f"{line[3]}+00") for line in lines]
    shop.load(con, lines, TIMED.format("TIMESTAMPTZ" if zone else "TIMESTAMP"))


@given(timed_sales(), ANY_ALGORITHM, st.sampled_from([None, "Europe/Berlin", "Asia/Kolkata"]))
def test_time_windows(shared_con, timed, drawn, zone):
    (lines, slide, width), (algorithm, options) = timed, drawn
    load_timed(shared_con, lines, zone)
    rows = windows(shared_con, ts="ts", slide=slide, width=width, algorithm=algorithm, **options)
    expected = naive.mine_windows(
        naive.time_windows(shared_con, "sales", slide, width, zone), **options
    )
    assert_same(rows, expected, options)


@settings(max_examples=settings().max_examples // 4)
@given(timed_sales(), ANY_ALGORITHM)
def test_changes(shared_con, timed, drawn):
    (lines, slide, width), (algorithm, options) = timed, drawn
    load_timed(shared_con, lines, None)
    result = duckhui.changes(
        "sales", con=shared_con, ts="ts", slide=slide, width=width, algorithm=algorithm, **options
    )
    rows = sorted((*row[:3], tuple(row[3]), *row[4:]) for row in result.fetchall())
    expected = sorted(
        naive.changes(naive.time_windows(shared_con, "sales", slide, width), **options)
    )
    assert [row[:7] for row in rows] == [row[:7] for row in expected]
    assert [row[7:] for row in rows] == [pytest.approx(row[7:]) for row in expected]


@settings(max_examples=settings().max_examples // 3)
@given(shop.sales(), CANDIDATE_OPTIONS)
def test_two_phase_without_windows(shared_con, lines, options):
    lines.append((99, "z", 1000))
    shop.load(shared_con, lines)
    rows = shop.mined(shared_con, algorithm="two_phase", **options)
    shop.assert_same(rows, naive.mine(naive.to_baskets(lines), **options), options)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
class TestEachAlgorithm:
    def earnings(self, con, lines, algorithm, **options):
        shop.load(con, lines)
        rows = windows(con, algorithm=algorithm, **options)
        return {(row[0], "".join(row[3])): row[4] for row in rows}

    def test_thui_paper(self, con, algorithm):
        assert self.earnings(
            con, shop.THUI_PAPER, algorithm, slide=3, width=9, min_utility=120
        ) == {
            (1, "B"): 220,
            (1, "BE"): 215,
            (4, "B"): 270,
            (4, "BE"): 150,
            (4, "BC"): 120,
        }

    def test_the_pair_that_the_printed_procedure_loses(self, con, algorithm):
        pairs = [{"A": worth // 2, "B": worth // 2} for worth in (30, 18, 10, 4)]
        lines = shop.lines_of(pairs[0], {"C": 1}, *pairs[1:])
        found = self.earnings(con, lines, algorithm, slide=1, width=3, min_utility=30)
        assert found == {(1, "AB"): 48, (3, "AB"): 32}

    def test_a_partition_that_loses_money(self, con, algorithm):
        lines = [
            (1, "x", -100, "2024-01-01"),
            (2, "a", 30, "2024-01-02"),
            (2, "b", 30, "2024-01-02"),
            (3, "c", 140, "2024-01-02"),
        ]
        shop.load(con, lines, TIMED.format("DATE"))
        rows = windows(
            con, ts="ts", slide="1 day", width="2 days", min_share=0.5, algorithm=algorithm
        )
        bounds = date(2024, 1, 1), date(2024, 1, 3), True
        assert sorted(rows) == [(*bounds, ("a", "b"), 60, 1), (*bounds, ("c",), 140, 1)]

    def test_groups_share_time_but_not_positions(self, con, algorithm):
        lines = [(1, "a", 1, "2024-01-01"), (2, "a", 2, "2024-01-03"), (3, "b", 4, "2024-01-03")]
        shop.load(con, lines, TIMED.format("DATE"))
        options = {"con": con, "group_by": "item", "min_utility": 1, "algorithm": algorithm}
        by_time = duckhui.changes("sales", ts="ts", slide="1 day", width="2 days", **options)
        assert by_time.select("item, day(window_start), status, utility").fetchall() == [
            ("a", 1, "new", 1),
            ("a", 2, "rising", 2),
            ("b", 2, "new", 4),
        ]
        by_count = duckhui.windows("sales", slide=1, width=2, **options)
        assert sorted(by_count.select("item, window_start, complete, utility").fetchall()) == [
            ("a", 1, True, 3),
            ("b", 1, False, 4),
        ]

    def test_no_rows(self, con, algorithm):
        shop.load(con, [], TIMED.format("DATE"))
        for call in (duckhui.windows, duckhui.changes):
            options = {"ts": "ts", "slide": "1 day", "width": "1 day", "min_share": 0.1}
            assert call("sales", con=con, algorithm=algorithm, **options).fetchall() == []


def test_count_windows_follow_ts(con):
    lines = [(1, "a", 1, "2024-02-01"), (2, "b", 1, "2024-01-01"), (3, "c", 1, "2024-01-01")]
    shop.load(con, lines, TIMED.format("DATE"))
    assert [row[3] for row in windows(con, ts="ts", slide=1, width=1, top_k=1)] == [
        ("b",),
        ("c",),
        ("a",),
    ]


def test_intervals_in_sql_and_python(con):
    shop.load(con, [(1, "a", 1, "2024-02-10")], TIMED.format("DATE"))
    query = "FROM hui_windows('sales', ts := 'ts', slide := INTERVAL 1 MONTH, width := INTERVAL 1 YEAR, top_k := 1)"
    assert con.execute(query).fetchall()[0][:3] == (date(2024, 2, 1), date(2025, 2, 1), False)
    rows = windows(con, ts="ts", slide=timedelta(weeks=1), width="14 days", top_k=1)
    assert rows[0][:2] == (date(2024, 2, 5), date(2024, 2, 19))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": "10 days"}, r"width \(10 days\) must be a whole multiple of slide \(1 week\)"),
        ({"width": "1 month"}, "whole multiple"),
        ({"slide": 2, "width": 3}, "whole multiple"),
        ({"slide": 2}, "both be intervals or both be numbers"),
        ({"width": None}, "need slide and width"),
        ({"ts": None}, "need ts"),
        ({"slide": "1 fortnight"}, "slide must be an interval"),
        ({"slide": "-1 week"}, "longer than zero"),
        ({"slide": "1 month 1 day"}, "whole months"),
        ({"ts": "item"}, r"ts \(item\) must be a date or a timestamp, but it is VARCHAR"),
        ({"ts": "basket"}, "must be a date or a timestamp"),
        ({"ts": "CASE WHEN basket = 1 THEN ts END"}, r"NULL on every line of 1 basket.*'skip'"),
        ({"ts": "NULL::DATE"}, "NULL on every line of 2 basket"),
        ({"ts": "'infinity'::DATE"}, "infinite"),
        ({"slide": "1 second"}, r"\d+ windows, from 2024-01-01.*longer slide"),
        (
            {"ts": "if(basket = 1, '1900-01-01', ts)", "slide": "1 day"},
            "from 1900-01-01.*stray date",
        ),
        ({"algorithm": "thui", "top_k": 1}, "cannot honour top_k: use algorithm := 'coui'"),
        ({"algorithm": "two_phase", "kind": "closed"}, "cannot honour kind"),
        ({"algorithm": "thui", "min_utility": None, "min_support": 1}, "'coui'"),
        ({"algorithm": "thui", "max_results": 1}, "more than 1 rows"),
    ],
)
def test_bad_windows(con, options, message):
    shop.load(
        con, [(1, "a", 1, "2024-01-01"), (2, "b", 1, "2024-03-01")], TIMED.format("TIMESTAMP")
    )
    with pytest.raises(duckhui.Error, match=message):
        windows(
            con, **{"ts": "ts", "slide": "1 week", "width": "2 weeks", "min_utility": 1} | options
        )


def test_baskets_without_a_time_can_be_skipped(con):
    lines = [(1, "a", 1, "2024-01-01"), (1, "b", 1, None), (2, "c", 9, None)]
    shop.load(con, lines, TIMED.format("DATE"))
    rows = windows(con, ts="ts", slide="1 day", width="1 day", top_k=1, nulls="skip")
    assert [row[3] for row in rows] == [("a", "b")]
