"""hui_contrast."""

import math
import random
import re
from collections import defaultdict
from itertools import product
from pathlib import Path

import duckdb
import naive
import naive_chance
import numpy as np
import pyarrow as pa
import pytest
import shop
from spilling import limit_lines
from test_bundles import CHOICES, habits, noise
from test_cli import run  # noqa: F401

import duckhui
from duckhui.execution import contrast as spilled
from duckhui.mining.chance import bundles as choosing
from duckhui.mining.chance import contrast as comparing
from duckhui.mining.chance import rates

NAMES = ("basket", "item", "utility", "buyer", "shop", "season")
MEASURES = (
    "segment, itemset, utility, support, adjusted_lift, excess_utility, rate, rest_rate, "
    "contrast_p_value, contrast_utility"
)
OPTIONS = CHOICES | {"min_length": [1, 1, 3], "group_by": ["shop"], "min_support": [1, 12, 0.1]}


def seasons(chance, count):
    """Lines of segments that share one habit. One is tiny, and one may be NULL."""
    sizes = {1: count, 2: count // 2, chance.choice([3, None]): count, 4: 3}
    return [
        (1000 * place + basket, *rest, season)
        for place, (season, size) in enumerate(sizes.items())
        for basket, *rest in habits(chance, size)
    ]


def table(lines, names=NAMES):
    return pa.table(dict(zip(names, zip(*lines, strict=True), strict=True)))


def expected_rows(lines, excluding=(), customer=None, group_by=None, **options):
    groups, rows = defaultdict(lambda: defaultdict(list)), []
    for line in (line for line in lines if line[1] not in excluding):
        groups[(line[4],) if group_by else ()][line[5]].append(line)
    for group, own in sorted(groups.items()):
        segments = {key: naive.to_baskets(line[:3] for line in own[key]) for key in own}
        for key in sorted(own, key=lambda key: (key is None, key)):
            buyers = list({line[0]: line[3] for line in own[key]}.values()) if customer else None
            for itemset, *rest in naive_chance.contrast(segments, key, buyers, **options):
                near = (each and pytest.approx(each, rel=1e-6, abs=0) for each in rest)
                rows.append((*group, key, list(itemset), *near))
    return rows


@pytest.mark.parametrize(
    ("pool", "seeds"),
    [(2, 5), (3000, 3), *(pytest.param(n, 12, marks=pytest.mark.slow) for n in (100, 30))],
)
def test_the_choice_is_that_of_the_definition(con, monkeypatch, pool, seeds):
    monkeypatch.setattr(choosing, "_FIRST_POOL", pool)
    monkeypatch.setattr(comparing, "_COMPARED_AT_ONCE", 7)
    lengths = []
    for seed in range(pool, pool + seeds * naive.THOROUGHNESS):
        chance = random.Random(seed)
        options = {name: chance.choice(OPTIONS[name]) for name in chance.sample(sorted(OPTIONS), 4)}
        lines = seasons(chance, 300 if "group_by" in options else 150)
        found = duckhui.contrast(table(lines), segment="season", con=con, **options)
        rows = found.select("shop, " * ("group_by" in options) + MEASURES).fetchall()
        assert rows == expected_rows(lines, **options), (seed, options)
        lengths += [len(itemset) for (itemset,) in found.select("itemset").fetchall()]
    assert sum(length > 1 for length in lengths) > seeds


@pytest.mark.parametrize(
    ("seed", "room"),
    [(0, 900), *(pytest.param(n, 500 * (n % 8), marks=pytest.mark.slow) for n in range(1, 8))],
)
def test_past_memory_limit_the_rows_are_the_same(con, monkeypatch, seed, room):
    """With more room, first the segments fit, and then the groups."""
    chance = random.Random(seed)
    monkeypatch.setattr(choosing, "_FIRST_POOL", chance.choice([4, 3000]))
    monkeypatch.setattr(spilled, "_COUNTED_AT_ONCE", 30)
    lines = table(seasons(chance, 500))
    options = {"min_length": chance.choice([1, 2]), "customer": "buyer", "max_overlap": seed % 2}
    options |= {"segment": "season", "group_by": "shop" if seed % 3 != 1 else None, "con": con}
    expected = duckhui.contrast(lines, **options).fetchall()
    assert room < len(lines)
    limit_lines(monkeypatch, con, room)
    assert duckhui.contrast(lines, **options).fetchall() == expected != []


def test_a_segment_that_differs_within_a_basket_splits_it(con):
    lines = [(line[0] % 1000, *line[1:]) for line in seasons(random.Random(1), 150)]
    options = {"min_length": 1, "max_length": 1}
    found = duckhui.contrast(table(lines), segment="season", max_length=1, con=con)
    assert found.select(MEASURES).fetchall() == expected_rows(lines, **options) != []


def test_its_columns_are_those_of_a_score(con):
    con.register("sales", table(seasons(random.Random(1), 600)))
    options = {"customer": "buyer", "label": "'#' || item", "con": con}
    found = duckhui.contrast("sales", segment="season", group_by="shop", min_length=1, **options)
    own = ["rate", "rest_rate", "contrast_utility", "contrast_p_value"]
    assert found.columns[:10] == ["shop", "segment", "itemset", "utility", "support", "share", *own]
    chosen = found.select("shop, segment AS season, itemset")
    scored = duckhui.score("sales", chosen, group_by=["shop", "season"], **options)
    shared = ", ".join(name for name in found.columns if name not in ("segment", *own))
    assert {1, 3} <= {len(itemset) for *_, itemset in chosen.fetchall()}
    assert scored.select(shared).fetchall() == found.select(shared).fetchall()


def test_the_p_value_is_no_less_than_the_exact_one():
    chance, tight = random.Random(0), 0
    for _ in range(150):
        sizes = [chance.randint(1, 12) for _ in range(chance.randint(1, 3))]
        own, held = ([chance.randint(0, size) for size in sizes] for _ in range(2))
        exact = defaultdict(float)
        for counts in product(*(range(each + 1) for each in own)):
            exact[sum(counts)] += math.prod(
                math.comb(t, x) * math.comb(size - t, n - x) / math.comb(size, n)
                for x, t, n, size in zip(counts, held, own, sizes, strict=True)
            )
        supports = np.array([support for support, mass in exact.items() if mass])
        totals = np.tile(held, (len(supports), 1))
        bounds = rates.p_values(supports, totals, np.array(own), np.array(sizes))
        for support, bound in zip(supports, bounds, strict=True):
            tail = sum(mass for count, mass in exact.items() if count >= support)
            assert bound >= tail - 1e-12
            tight += bound < min(2 * tail, 0.5)
            if len(sizes) == 1 and bound < 1:
                assert support >= rates.least_support(own[0], sizes[0], bound)
    assert tight > 30


def contrast_of(con, segments, **options):
    lines = [
        (10_000 * segment + number, item, segment)
        for segment, baskets in enumerate(segments)
        for number, basket in enumerate(baskets)
        for item in basket
    ]
    sales = table(lines, ("basket", "item", "kind"))
    found = duckhui.contrast(sales, segment="kind", utility=1, con=con, **options)
    return found.select("segment, itemset").fetchall()


def test_only_a_habit_of_its_own_sets_a_segment_apart(con):
    chance = random.Random(0)
    segments = [noise(chance, 600, (1, 3, 8, 20), 200) for _ in range(8)]
    for basket in (basket for own in segments for basket in chance.sample(own, 60)):
        basket |= {150, 151}
    assert contrast_of(con, segments, min_length=1) == []
    for basket in chance.sample(segments[5], 60):
        basket |= {160, 161}
    assert contrast_of(con, segments) == [(5, [160, 161])]
    assert contrast_of(con, segments[5:6]) == []


def test_larger_baskets_do_not_set_a_segment_apart(con):
    chance = random.Random(0)
    segments = [noise(chance, 2000, sizes, 200) for sizes in ((2, 2, 2, 25), (2, 25, 25, 25))]
    assert contrast_of(con, segments, min_length=1) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs segment"),
        ({"segment": "seasons"}, "no column 'seasons' for segment"),
        ({"segment": "shop", "group_by": "Shop"}, "both segment and group_by"),
        ({"segment": "shop", "group_by": "segment"}, "name of a result column"),
        ({"segment": "nullif(item, 0)"}, "segment.* is NULL on some lines"),
        ({"segment": "season", "min_length": 1, "max_results": 1}, "more than 1 rows"),
    ],
)
def test_what_is_refused(con, options, message):
    con.register("lines", table(seasons(random.Random(1), 150)))
    source = "(SELECT *, 1 AS segment FROM lines)"
    with pytest.raises(duckdb.Error, match=message):
        con.execute(shop.call("hui_contrast", source, **options)).fetchall()


def test_no_sales_give_no_rows(con):
    shop.load(con, [])
    assert duckhui.contrast("sales", segment="basket % 2", con=con).fetchall() == []


@pytest.mark.slow
def test_the_command_prints_and_reports(run):  # noqa: F811
    sales = table(seasons(random.Random(1), 300))  # noqa: F841
    duckdb.sql("FROM sales").write_csv("own.csv")
    arguments = "contrast", "own.csv", "--segment", "season", "--max-length", 1, "--top-k", 1
    rows = duckhui.contrast("own.csv", segment="season", max_length=1, top_k=1).fetchall()
    heading, *lines = run(*arguments).out.splitlines()
    assert {"rate", "rest_rate", "contrast_utility"} <= set(heading.split())
    assert len(lines) == len(rows) == 3
    assert f"{rows[0][5]:.0%}" in lines[0].split()
    run(*arguments, "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert re.findall("<h2>season: (.*?)<", page)[:2] == ["1", "2"]
    assert "4 segments by season" in page
    assert f"{sum(row[7] for row in rows):,.2f} is beyond the rates elsewhere" in page
    assert "has one value" in run("contrast", "own.csv", "--segment", "shop < 2").err
    assert "among 2 segments" in run("contrast", "own.csv", "--segment", "shop").err
