"""hui_bundles, and kind := 'bundles' in windows, changes and streams."""

import random
from itertools import combinations

import duckdb
import naive
import naive_chance
import pyarrow as pa
import pytest
import shop

import duckhui
from duckhui.mining.chance import bundles as choosing

COLUMNS = "basket INTEGER, item INTEGER, utility INTEGER, buyer INTEGER, shop INTEGER"
MEASURES = "itemset, utility, support, adjusted_lift, excess_utility"
CHOICES = {
    "top_k": [1, 2, 5],
    "min_length": [2, 3],
    "max_length": [3, 5],
    "min_support": [1, 8, 0.07],
    "min_utility": [150],
    "min_share": [0.05],
    "min_adjusted_lift": [1.01, 1.23, 2.1],
    "significance": [1, 0.5],
    "max_overlap": [1, 2],
    "containing": [[0], [1], [0, 1]],
    "excluding": [[2], [5, 9]],
    "customer": ["buyer"],
}


def habits(chance, count):
    """Lines of baskets that are made of a few overlapping habits and of noise."""
    patterns = [[0, 1, 3], *(chance.sample(range(14), chance.randint(2, 4)) for _ in range(5))]
    low, lines = chance.choice([1, 1, -3]), []
    for basket in range(count):
        habit = chance.randrange(len(patterns))
        items = [item for item in patterns[habit] if chance.random() < 0.9]
        items += chance.choices(range(14), k=chance.randint(0, 2))
        buyer = chance.choice([None, *range(8)]) if habit % 3 or basket % 3 == 0 else 99
        scale = 60 if chance.random() < 0.01 else 1
        lines += [
            (basket, item, scale * chance.randint(low, 9), buyer, basket % 2) for item in items
        ]
    return lines


def some_options(chance):
    options = {name: chance.choice(CHOICES[name]) for name in chance.sample(sorted(CHOICES), 4)}
    options["measure"] = chance.choice(["total", "total", "support"])
    return options | {"min_customers": chance.choice([2, 9])} if "customer" in options else options


def expected_bundles(lines, excluding=(), customer=None, **options):
    lines = [line for line in lines if line[1] not in excluding]
    customers = list({line[0]: line[3] for line in lines}.values()) if customer else None
    rows = naive_chance.bundles(naive.to_baskets(line[:3] for line in lines), customers, **options)
    return [(list(itemset), *map(pytest.approx, rest)) for itemset, *rest in rows]


@pytest.mark.parametrize("pool", [2, 3000])
def test_the_choice_is_that_of_the_definition(con, monkeypatch, pool):
    monkeypatch.setattr(choosing, "_FIRST_POOL", pool)
    rows_seen = 0
    for seed in range(pool, pool + 25 * naive.THOROUGHNESS):
        chance = random.Random(seed)
        lines, options = habits(chance, 160), some_options(chance)
        shop.load(con, lines, COLUMNS)
        rows = duckhui.bundles("sales", con=con, **options).select(MEASURES).fetchall()
        assert rows == expected_bundles(lines, **options), (seed, options)
        rows_seen += len(rows)
    assert rows_seen > 25


def test_its_columns_are_those_of_a_score(con):
    shop.load(con, habits(random.Random(1), 900), COLUMNS)
    options = {"customer": "buyer", "group_by": "shop", "label": "'#' || item", "con": con}
    found = duckhui.bundles("sales", **options)
    scored = duckhui.score("sales", found.select("shop, itemset"), **options)
    assert len(found) > 2
    assert scored.select(", ".join(found.columns)).fetchall() == found.fetchall()
    assert found.columns == [
        *("shop", "itemset", "utility", "support", "share", "expected_support", "adjusted_lift"),
        *("excess_utility", "p_value", "customers", "top_customer_share", "item_utilities"),
        *("top_basket_share", "labels"),
    ]


@pytest.mark.parametrize("seed", range(3 * naive.THOROUGHNESS))
def test_each_window_of_each_group_makes_the_same_choice(con, seed):
    chance = random.Random(seed)
    lines, options = habits(chance, 500), some_options(chance)
    shop.load(con, lines, COLUMNS)
    window = {"ts": "DATE '2024-01-01' + basket // 100", "slide": "1 day", "width": "3 days"}
    found = duckhui.windows("sales", con=con, kind="bundles", group_by="shop", **window, **options)
    assert found.select(f"shop, day(window_start) - 1, {MEASURES}").fetchall() == [
        (group, day, *row)
        for group in range(2)
        for day in range(3)
        for row in expected_bundles(
            [line for line in lines if line[4] == group and day <= line[0] // 100 < day + 3],
            **options,
        )
    ]


def test_changes_weigh_the_dropped_too(con):
    lines = habits(random.Random(2), 600)
    lines += [(line[0] + 600, *line[1:]) for line in habits(random.Random(3), 600)]
    shop.load(con, lines, COLUMNS)
    changes = duckhui.changes("sales", con=con, kind="bundles", slide=400, width=400)
    rows = changes.select("window_start, status, itemset, adjusted_lift, excess_utility").fetchall()
    windows = {first: own for first, _, _, own in naive.count_windows(lines, 400, 400)}
    assert {"new", "dropped"} <= {row[1] for row in rows}
    chosen = {first: [row[0] for row in expected_bundles(own)] for first, own in windows.items()}
    for first, status, itemset, *measures in rows:
        baskets = naive.to_baskets(line[:3] for line in windows[first])
        expected = naive_chance.expected_support(baskets, itemset)
        assert measures == [
            *map(pytest.approx, naive_chance.measures(baskets, itemset, expected)[1:3])
        ]
        assert (status != "dropped") == (itemset in chosen[first])


@pytest.mark.parametrize(
    "window",
    [
        {
            "ts": "DATE '2024-01-01' + basket // 100",
            "slide": "1 day",
            "width": "2 days",
            "group_by": "shop",
        },
        {"slide": 100, "width": 200, "customer": "buyer", "label": "'#' || item"},
    ],
)
def test_a_stream_follows_its_source(con, window):
    shop.load(con, habits(random.Random(4), 400), COLUMNS)
    options = {"kind": "bundles", "significance": 1, "con": con, **window}
    duckhui.create_stream("best", "sales", **options)
    later = [(b + 600, 20 - item, *rest) for b, item, *rest in habits(random.Random(5), 200)]
    shop.load(con, later, COLUMNS, "later")
    correction = "UPDATE sales SET buyer = 1, item = item % 9 WHERE basket < 90"
    for edit in ("INSERT INTO sales FROM later", correction):
        con.execute(edit)
        duckhui.refresh("best", con=con)
        for view, function in (("itemsets", duckhui.windows), ("changes", duckhui.changes)):
            afresh = function("sales", **options).order("ALL")
            assert len(afresh) > 5
            stored = con.sql(f"SELECT * EXCLUDE (itemset_id, name) FROM best.{view} ORDER BY ALL")
            assert (stored.columns, stored.fetchall()) == (afresh.columns, afresh.fetchall())


def noise(chance, count, sizes, items):
    """Baskets of unrelated items, of which a few are best sellers."""
    weights = [1 / (rank + 1) for rank in range(items)]
    return [
        set(chance.choices(range(items), weights, k=chance.choice(sizes))) for _ in range(count)
    ]


def bundles_of(con, baskets, **options):
    lines = [(number, item) for number, basket in enumerate(baskets) for item in basket]
    sales = pa.table(dict(zip(("basket", "item"), zip(*lines, strict=True), strict=True)))
    found = duckhui.bundles(sales, utility="1", con=con, **options)
    return [itemset for (itemset,) in found.select("itemset").fetchall()]


@pytest.mark.parametrize(("sizes", "items"), [((1, 1, 2, 3), 40), ((1, 3, 8, 20, 60), 300)])
def test_noise_gives_nothing(con, sizes, items):
    for seed in range(3):
        assert bundles_of(con, noise(random.Random(seed), 4000, sizes, items)) == []


@pytest.mark.parametrize(("sizes", "items"), [((1, 1, 1, 2, 2, 3, 4), 40), ((1, 3, 8, 20), 300)])
def test_planted_sets_are_found_without_the_best_seller(con, sizes, items):
    chance = random.Random(0)
    baskets = noise(chance, 4000, sizes, items)
    for planted, count in (({30, 31}, 150), ({35, 36, 37}, 120)):
        for basket in chance.sample(baskets, count):
            basket |= planted
    assert sorted(bundles_of(con, baskets)) == [[30, 31], [35, 36, 37]]
    assert sorted(bundles_of(con, baskets, max_overlap=3)) == sorted(
        [[30, 31], [35, 36, 37], *map(list, combinations([35, 36, 37], 2))]
    )


def test_a_pair_among_single_items_is_not_lost(con):
    baskets = [{item} for item in range(12)] * 500 + [*map(set, combinations(range(12), 2))] * 40
    assert bundles_of(con, baskets) == []
    assert bundles_of(con, baskets + [{0, 1}] * 80) == [[0, 1]]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("hui_mine", {"kind": "bundles"}, "use hui_bundles"),
        ("hui_bundles", {"min_customers": 3}, "needs customer"),
        ("hui_bundles", {"max_length": 1}, "two items or more"),
        ("hui_bundles", {"max_overlap": -1}, "max_overlap must be a whole number"),
        ("hui_bundles", {"customer": "item"}, "One basket has lines of the customers"),
        ("hui_bundles", {"max_results": 1}, "more than 1 rows"),
        (
            "hui_windows",
            {"slide": 9, "width": 9, "top_k": 1, "max_overlap": 1},
            "add kind := 'bundles'",
        ),
        (
            "hui_windows",
            {"slide": 9, "width": 9, "kind": "bundles", "algorithm": "thui"},
            "kind := 'bundles'",
        ),
    ],
)
def test_what_is_refused(con, function, options, message):
    shop.load(con, habits(random.Random(1), 300), COLUMNS)
    with pytest.raises(duckdb.Error, match=message):
        con.execute(shop.call(function, "sales", **options)).fetchall()


def test_no_sales_give_no_bundles(con):
    shop.load(con, [], COLUMNS)
    assert duckhui.bundles("sales", con=con, customer="buyer").fetchall() == []
