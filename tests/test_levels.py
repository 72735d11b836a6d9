"""THUI-Mine's two ways to count, each forced in turn, against the brute force."""

import random

import naive
import pytest
import shop

import duckhui
from duckhui.plan import thui
from duckhui.store.stream import thui as stream_thui

# Level by level from local utility, level by level from TWU, and the scan reduction.
FEW = [(0, 0), (10**6, 0), (10**6, 10**6)]
OPTIONS = [
    {"min_utility": 60},
    {"min_share": 0.35, "min_support": 2},
    {"min_utility": 40, "max_length": 3},
    {"min_utility": 45, "min_length": 2, "containing": ["c"]},
]


def force(monkeypatch, pairs, candidates):
    monkeypatch.setattr(thui, "FEW_PAIRS", pairs)
    monkeypatch.setattr(thui, "FEW_CANDIDATES", candidates)


def sales(seed):
    """Overlapping baskets whose items change over time, with losses and repeated lines."""
    draw = random.Random(seed)
    utilities = [-9, -2, 0, 1, 2, 4, 7, 15] if seed % 2 else [1, 2, 3, 9]
    return [
        (basket, draw.choice("abcdefghi"[basket // 10 :][:7]), draw.choice(utilities))
        for basket in range(30)
        for _ in range(draw.randint(1, 10))
    ]


@pytest.mark.parametrize("seed", [1, 2, 5, 7])
def test_windows(con, monkeypatch, seed):
    lines, options = sales(seed), OPTIONS[seed // 2]
    shop.load(con, lines)
    expected = sorted(naive.mine_windows(naive.count_windows(lines, 3, 9), **options))
    assert max(len(row[3]) for row in expected) >= 3
    for few in FEW:
        force(monkeypatch, *few)
        rows = duckhui.windows("sales", con=con, slide=3, width=9, algorithm="thui", **options)
        assert sorted((*row[:3], tuple(row[3]), *row[4:6]) for row in rows.fetchall()) == expected


def test_levels_count_fewer_candidates_than_the_scan_reduction(con, monkeypatch):
    shop.load(con, sales(0))
    counts = []
    for few in FEW:
        force(monkeypatch, *few)
        result = duckhui.candidates("sales", con=con, slide=3, width=9, min_utility=60)
        counts += result.aggregate("sum(generated), sum(kept)").fetchall()
    generated, kept = zip(*counts, strict=True)
    assert generated[0] <= generated[1] < generated[2]
    assert len(set(kept)) == 1


def test_a_stream_goes_from_one_way_to_the_other(con, monkeypatch):
    lines, options = sales(1), {"slide": 3, "width": 9, "min_utility": 50}
    shop.load(con, [line for line in lines if line[0] < 21])
    force(monkeypatch, 0, 0)
    duckhui.create_stream("s", "sales", con=con, algorithm="thui", **options)
    for first, few in ((21, 0), (24, 10**6), (27, 0)):
        monkeypatch.setattr(stream_thui, "FEW_CANDIDATES", few)
        shop.insert(con, [line for line in lines if first <= line[0] < first + 3])
        duckhui.refresh("s", con=con)
    columns = "window_start, window_end, complete, itemset, utility, support"
    rows = con.execute(f"SELECT {columns} FROM s.itemsets").fetchall()
    expected = naive.mine_windows(naive.count_windows(lines, 3, 9), min_utility=50)
    assert sorted((*row[:3], tuple(row[3]), *row[4:]) for row in rows) == sorted(expected)
