"""Top-k windows that share a search, against the brute force on each window."""

import random
from collections import Counter

import naive
import pytest
import shop
from test_search import UTILITIES, search

import duckhui
from duckhui.mining.coui import overlap


@pytest.fixture
def branches(monkeypatch):
    """Lets small windows share, and counts the ways that they take."""
    monkeypatch.setattr(overlap, "_FEWEST_LINES", 1)
    monkeypatch.setattr(overlap, "_FEWEST_WINDOWS", 2)
    taken, best_of_windows = Counter(), overlap.best_of_windows

    def watched(baskets, scopes, runs, top_k, search):
        searches = []

        def recorded(*arguments):
            searches.append((arguments[1], found := search(*arguments)))
            return found

        best = best_of_windows(baskets, scopes, runs, top_k, recorded)
        (_, of_runs), (narrowed, _), (in_full, _) = searches
        alone = len(scopes) - len(narrowed)
        sizes = Counter(of_runs.scopes.tolist())
        most = overlap._SURPLUS * top_k
        taken["settled by the run"] += len(scopes) - len(in_full)
        taken["searched again"] += len(in_full) - alone
        taken["in no run"] += alone
        taken["run with more"] += sum(size == most for size in sizes.values())
        taken["run with no more"] += sum(size < most for size in sizes.values())
        taken["run with none"] += len(runs) - len(sizes)
        return best

    monkeypatch.setattr(overlap, "best_of_windows", watched)
    return taken


def draw_baskets(chance, count):
    """What sells drifts, so that a run's best itemsets are not those of all its windows."""
    (low, high), drift = chance.choice(UTILITIES), chance.choice([4, 10, 100])
    return [
        {
            1 + (place // drift + int(chance.expovariate(0.4))) % 11: chance.randint(low, high)
            for _ in range(chance.randint(1, 5))
        }
        for place in range(count)
    ]


def draw_options(chance):
    more = {
        "min_utility": chance.choice([1, 8, 25, 60]),
        "min_length": chance.randint(2, 3),
        "max_length": chance.randint(3, 4),
        "min_support": chance.randint(2, 4),
        "containing": [chance.randint(1, 5)],
    }
    chosen = chance.sample(sorted(more.items()), chance.choice([0, 1, 1, 2, 3]))
    return {"top_k": chance.choice([1, 1, 2, 3, 8]), "measure": "total", **dict(chosen)}


@pytest.mark.parametrize("seed", range(2))
def test_against_brute_force(monkeypatch, branches, seed):
    chance = random.Random(seed)
    for _ in range(naive.THOROUGHNESS * 60):
        monkeypatch.setattr(overlap, "_SURPLUS", chance.choice([1, 2, 4, 8]))
        monkeypatch.setattr(overlap, "_MOST_GROWTH", chance.choice([1.2, 1.5, 3]))
        baskets, extents = [], []
        for size in chance.choices([3, 14, 22], k=chance.randint(1, 2)):  # the groups
            first, stop, width = len(baskets), len(baskets) + size, chance.choice([5, 12])
            baskets += draw_baskets(chance, size)
            extents += [(at, min(at + width, stop)) for at in range(first, stop + 1, 2)]
        chance.shuffle(extents)
        options = draw_options(chance)
        expected = [naive.mine(baskets[first:stop], **options) for first, stop in extents]
        found = search(baskets, extents, options, chance.choice([1, 3]))
        assert found == expected, (baskets, extents, options)
    assert len(+branches) == 6, branches


def lines_of(seed):
    chance = random.Random(seed)
    return [
        (basket, chance.choice("aaabbbccdefgh"), chance.choice([-3, 1, 1, 2, 5]))
        for basket in range(40)
        for _ in range(chance.randint(1, 5))
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"top_k": 2, "min_support": 0.15, "min_length": 2},
        {"top_k": 3, "min_share": 0.25},
        {"top_k": 2, "containing": ["c"]},
        {"top_k": 2, "kind": "closed"},
        {"top_k": 2, "min_lift": 1.2},
    ],
    ids=str,
)
def test_each_group_and_window_keeps_its_own_thresholds(con, branches, options):
    stores = {1: lines_of(1), 2: lines_of(2)[:70]}
    shop.load(con, [(100 * store + b, *rest) for store, own in stores.items() for b, *rest in own])
    source = "(SELECT *, basket // 100 AS store FROM sales)"
    rows = duckhui.windows(source, con=con, group_by="store", slide=1, width=14, **options)
    assert sorted((*row[:4], tuple(row[4]), *row[5:7]) for row in rows.fetchall()) == sorted(
        (store, *row)
        for store, own in stores.items()
        for row in naive.mine_windows(naive.count_windows(own, 1, 14), **options)
    )
    # What is closed or has lift in a window need not in its run.
    assert (branches["settled by the run"] > 0) == options.keys().isdisjoint({"kind", "min_lift"})


@pytest.mark.parametrize(
    ("later_line", "options"),
    [(("z", -100), {"min_utility": 1}), (("a", 1), {"min_support": 0.2})],
    ids=["the run holds its refund", "the run's other window needs two baskets"],
)
def test_a_windows_best_that_its_run_would_not_list(con, branches, later_line, options):
    days = [1, 2, 2, 3, 3, 4, 4]
    lines = [("z", 100), *[("a", 1)] * 5, later_line]
    con.execute("CREATE TABLE sales (basket INTEGER, ts DATE, item TEXT, utility INTEGER)")
    con.executemany(
        "INSERT INTO sales VALUES (?, make_date(2024, 1, ?), ?, ?)",
        [(basket, days[basket], *line) for basket, line in enumerate(lines)],
    )
    windows = {"ts": "ts", "slide": "1 day", "width": "3 days"}
    rows = duckhui.windows("sales", con=con, top_k=1, **windows, **options)
    assert rows.select("itemset").fetchall() == [(["z"],), (["a"],)]
    assert branches["settled by the run"] == 2


def test_max_results_counts_only_the_results(con, branches):
    shop.load(con, lines_of(3))
    options = {"con": con, "slide": 1, "width": 36, "top_k": 2}
    assert len(duckhui.windows("sales", max_results=10, **options).fetchall()) == 10
    assert branches["run with more"] == 1
    with pytest.raises(duckhui.LimitError, match="max_results"):
        duckhui.windows("sales", max_results=9, **options)


def test_a_run_is_not_asked_for_more_than_memory_holds(con, branches):
    """Each window has one result. Their run has billions at the same threshold."""
    lines = "(SELECT basket, item, 1 AS utility FROM range(15) b(basket), range(40) i(item))"
    rows = duckhui.windows(lines, con=con, slide=1, width=10, top_k=5_000_000, min_utility=400)
    assert rows.select("len(itemset)").fetchall() == [(40,)] * 6


def test_levels_give_the_rows_of_windows_searched_alone(con, monkeypatch, branches):
    """A window's search then sees some items without their ancestors."""
    shop.load(con, lines_of(4))
    source = "(SELECT *, item < 'c' AS kind, item < 'e' AS aisle FROM sales)"
    options = {"slide": 1, "width": 14, "top_k": 2, "min_length": 2, "levels": ["kind", "aisle"]}
    shared = duckhui.windows(source, con=con, **options).fetchall()
    assert branches["settled by the run"] > 0
    monkeypatch.setattr(overlap, "_MOST_ITEMSETS", 0)
    assert shared == duckhui.windows(source, con=con, **options).fetchall()
