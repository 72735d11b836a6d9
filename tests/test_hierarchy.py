"""`levels`, against brute force."""

import random

import duckdb
import naive
import naive_chance
import pytest
import shop
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_hierarchy import Hierarchy, is_antichain
from spilling import limit_lines
from test_cli import run  # noqa: F401
from test_oracle import restless  # noqa: F401

import duckhui

LEVELS = ("item", "type", "category")
COLUMNS = "basket INTEGER, item VARCHAR, utility INTEGER, type VARCHAR, category VARCHAR"
FOUND = "itemset, item_levels, item_paths, utility, support"
# Names sort among those of the items, and one is an item's too. No two nodes share a path.
ANCESTORS = st.tuples(st.sampled_from(["Z", "bb", "z", None]), st.sampled_from(["A", "d2", None]))
HIERARCHIES = st.fixed_dictionaries(dict.fromkeys(shop.ITEMS, ANCESTORS))
MENU = [
    (1, "mince", 5, "beef", "meat"),
    (1, "steak", 9, "beef", "meat"),
    (1, "stock", 1, "beef", "soup"),
    (2, "steak", 8, "beef", "meat"),
    (2, "bag", 1, None, None),
    (2, "soup", 2, None, "tins"),
]


def load(con, lines, ancestors):
    shop.load(con, [(*line, *ancestors[line[1]]) for line in lines], COLUMNS)


def found(con, function="hui_mine", columns=FOUND, **options):
    paths = {
        name: [f"> {node.path}" for node in options[name]]
        for name in options.keys() & {"containing", "excluding"}
    }
    call = shop.call(function, "sales", levels=LEVELS[1:], **options | paths)
    return con.execute(f"SELECT {columns} {call}").fetchall()


def shown(itemset, *rest):
    levels = [LEVELS[node.depth] for node in itemset]
    return [node.name for node in itemset], levels, [node.path for node in itemset], *rest


def with_nodes(options, hierarchy, chance):
    """The same options, but that they name nodes of any level. `excluding` comes apart."""
    options = dict(options)
    if options.get("kind") == "closed":
        del options["kind"]
    for name in sorted(options.keys() & {"containing", "excluding"}):
        taken = [chance.choice(hierarchy.nodes_of[item]) for item in options[name]]
        options[name] = taken if is_antichain(taken) else taken[:1]
    excluding = set(options.pop("excluding", ())) - set(options.get("containing", ()))
    return options, {"excluding": sorted(excluding)} if excluding else {}


def check(con, lines, ancestors, options, chance):
    hierarchy = Hierarchy(ancestors)
    options, excluding = with_nodes(options, hierarchy, chance)
    load(con, lines, ancestors)
    lines = hierarchy.kept(lines, excluding.get("excluding", ()))
    if "min_share" in options and sum(line[2] for line in lines) <= 0:
        with pytest.raises(duckdb.Error, match="min_share needs a net total above zero"):
            found(con, **options, **excluding)
        return
    rows = found(con, columns=f"{FOUND}, share", **options, **excluding)
    net = sum(line[2] for line in lines)
    expected = [
        shown(*row, float(row[1] / net) if net > 0 else None)
        for row in hierarchy.mine(lines, **options)
    ]
    assert rows == expected if "top_k" in options else sorted(rows) == sorted(expected)


@settings(max_examples=settings().max_examples // 3)
@given(shop.sales(6), HIERARCHIES, shop.options(), st.randoms(use_true_random=False))
def test_any_options(shared_con, lines, ancestors, options, chance):
    check(shared_con, lines, ancestors, options, chance)


@pytest.mark.slow
@pytest.mark.usefixtures("restless")
def test_many_ties_on_many_threads(con):
    con.execute("SET threads = 3")
    for seed in range(40 * naive.THOROUGHNESS):
        chance = random.Random(seed)
        ancestors = {item: (chance.choice("WXYZxyz"), chance.choice("AAh")) for item in "abcde"}
        low, high = chance.choice([(1, 1), (0, 2), (-2, 2)])
        baskets = (
            chance.sample("abcde", chance.randint(3, 5)) for _ in range(chance.randint(1, 4))
        )
        lines = shop.lines_of(*({i: chance.randint(low, high) for i in own} for own in baskets))
        more = chance.choice([{}, {}, {"min_length": 3}, {"max_length": 2}, {"containing": "a"}])
        check(con, lines, ancestors, {"top_k": chance.choice([1, 3, 20]), **more}, chance)


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 3)
@given(shop.sales(7), HIERARCHIES, shop.options(), st.randoms(use_true_random=False))
def test_windows_and_changes(shared_con, lines, ancestors, options, chance):
    hierarchy = Hierarchy(ancestors)
    options, excluding = with_nodes(options, hierarchy, chance)
    load(shared_con, lines, ancestors)
    windows = naive.count_windows(hierarchy.kept(lines, excluding.get("excluding", ())), 1, 3)
    results, changes, before = [], [], set()
    for start, *_, own in windows:
        rows = hierarchy.mine(own, **options)
        results += [shown(*row, start) for row in rows]
        now, baskets = {row[0] for row in rows}, hierarchy.baskets(own)
        changes += [shown(each, naive.utility(baskets, each), start) for each in now | before]
        before = now
    options |= {"slide": 1, "width": 3, **excluding}
    assert sorted(found(shared_con, "hui_windows", f"{FOUND}, window_start", **options)) == sorted(
        results
    )
    columns = FOUND.replace("support", "window_start")
    assert sorted(found(shared_con, "hui_changes", columns, **options)) == sorted(changes)


def habits(chance):
    """Baskets of one item from each of a few types that go together, and of noise."""
    ancestors = {
        item: (f"t{n // 2}", f"c{n // 4}" if n < 8 else None)
        for n, item in enumerate("abcdefghijkl")
    }
    patterns = [
        chance.sample(["ab", "cd", "ef", "gh", "ij", "kl", "a", "g"], chance.randint(2, 3))
        for _ in range(5)
    ]
    low, baskets = chance.choice([1, -3]), []
    for _ in range(150):
        items = [
            *map(chance.choice, chance.choice(patterns)),
            *chance.sample(sorted(ancestors), chance.random() < 0.3),
        ]
        baskets.append([(item, chance.randint(low, 9)) for item in items])
    return shop.lines_of(*baskets), ancestors


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 9), marks=pytest.mark.slow)])
def test_bundles(con, seeds):
    choices = {
        "max_overlap": [1, 2],
        "containing": ["a", "e"],
        "excluding": ["c"],
        "min_utility": [150],
    }
    levels_seen = set()
    for seed in range(seeds.start, seeds.stop * naive.THOROUGHNESS):
        chance = random.Random(seed)
        lines, ancestors = habits(chance)
        hierarchy = Hierarchy(ancestors)
        options = {
            name: chance.choice(choices[name]) for name in chance.sample(sorted(choices), seed % 3)
        }
        options |= {"min_adjusted_lift": 1.21, "significance": 1, "max_length": 3}
        options, excluding = with_nodes(options, hierarchy, chance)
        load(con, lines, ancestors)
        columns = f"{FOUND}, adjusted_lift, excess_utility"
        rows = found(con, "hui_bundles", columns, **options, **excluding)
        baskets = hierarchy.baskets(hierarchy.kept(lines, excluding.get("excluding", ())))
        expected = naive_chance.bundles(baskets, **options)
        assert rows == [shown(own, *map(pytest.approx, rest)) for own, *rest in expected], seed
        levels_seen |= {level for row in rows for level in row[1]}
        if seed % 4 == 0:
            options |= {"slide": 150, "width": 150, "kind": "bundles", **excluding}
            columns = "itemset, adjusted_lift"
            assert sorted(found(con, "hui_changes", columns, **options)) == sorted(
                (r[0], r[5]) for r in rows
            )
    assert "type" in levels_seen


@pytest.mark.slow
@pytest.mark.parametrize("min_length", [1, 2])
def test_contrast(con, monkeypatch, min_length):
    chance = random.Random(min_length)
    (first, ancestors), (second, _) = habits(chance), habits(chance)
    second = [(basket + 1000, *rest) for basket, *rest in second]
    load(con, first + second, ancestors)
    segments = dict(enumerate(map(Hierarchy(ancestors).baskets, (first, second))))
    options = {
        "min_adjusted_lift": 1.21,
        "significance": 1,
        "min_length": min_length,
        "max_length": 2,
    }
    expected = [
        shown(*row[:3], name, pytest.approx(row[-1]))
        for name in segments
        for row in naive_chance.contrast(segments, name, **options)
    ]
    asked = con, "hui_contrast", f"{FOUND}, segment, contrast_utility"
    assert found(*asked, segment="basket // 1000", **options) == expected != []
    limit_lines(monkeypatch, con, 400)
    assert found(*asked, segment="basket // 1000", **options) == expected


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_spilled_as_in_memory(con, monkeypatch, seed):
    chance = random.Random(seed)
    load(con, *habits(chance))
    monkeypatch.setattr("duckhui.execution.chance.FLOORS", (0.05, 0.001))
    bundles = {"min_adjusted_lift": 1.21, "significance": 1, "max_overlap": seed % 2, "top_k": 2}
    scopes = {"group_by": "basket // 130"} if seed > 1 else {}
    calls = [
        (duckhui.mine, {"top_k": 30} if seed % 2 else {"min_share": 0.05, "min_bond": 0.1}),
        (duckhui.bundles, bundles),
        (duckhui.changes, {"slide": 50, "width": 100, "kind": "bundles", **bundles}),
    ]
    for function, options in calls[: 2 + seed % 2]:
        options |= {"levels": LEVELS[1:], "con": con, **scopes}
        expected = function("sales", **options).fetchall()
        with monkeypatch.context() as patch:
            limit_lines(patch, con, 800 if scopes else 250)
            rows = function("sales", **options).fetchall()
        assert sorted(map(repr, rows)) == sorted(map(repr, expected)) != [], options


def test_long_baskets_do_not_list_their_ties(con):
    """Each item has a type of its own, so 2 ** 48 itemsets of one length earn the most."""
    con.execute("""
        CREATE TABLE sales AS SELECT i // 48 AS basket, 'i' || i AS item, 1 + i % 7 AS utility,
            'T' || i AS type, 'z' || i // 3 AS category
        FROM range(96) t(i)
    """)
    for levels, length in ((["type"], 48), (["type", "category"], 16)):
        best = duckhui.mine("sales", levels=levels, top_k=5, timeout=20, con=con)
        assert best.select("len(itemset), utility").fetchall()[0] == (length, 190)


def mined(con, **options):
    shop.load(con, MENU, COLUMNS)
    options = {"levels": LEVELS[1:], "min_utility": 1, "max_length": 1} | options
    rows = duckhui.mine("sales", con=con, **options)
    return dict(rows.select("array_to_string(item_paths, ' + '), utility").fetchall())


def test_names(con):
    assert mined(con, containing=["meat > beef"]) == {"meat > beef": 22}
    assert mined(con, containing=["> soup"]) == {"soup": 1}
    assert mined(con, containing=["STEAK"], label="upper(item)") == {"meat > beef > steak": 17}
    assert mined(con, containing=["fish"]) == {}
    assert mined(con, excluding=["beef", "soup"]) == {"bag": 1}
    nocase = ["type", "if(basket = 1, category, upper(category)) COLLATE nocase"]
    assert mined(con, levels=nocase, containing=["Meat"]) == {"MEAT": 22}
    assert mined(con, levels=nocase, excluding=["Meat", "Tins", "Soup"]) == {"bag": 1}
    numbered = {"item": "utility", "levels": "nullif(category, 'soup')"}
    assert mined(con, **numbered, containing=[9], excluding=["tins"]) == {"meat > 9": 9}


def test_rounded_floats_leave_room_for_every_level(con):
    """The bag needs more decimals than fit, so the utilities fill the integers."""
    utility = "if(item = 'bag', 1e-9 / 3, utility * 0.18::DOUBLE)"
    assert mined(con, utility=utility, max_length=3)["meat"] == pytest.approx(22 * 0.18)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"levels": "basket"},
            r"Item steak has more than one place in levels \(basket\): \[1\] and \[2\]",
        ),
        ({"levels": "nullif(basket, 1)"}, "Item steak has more than one place"),
        (
            {"containing": "beef"},
            "names 2 nodes: give the path of one, such as 'meat > beef' or 'soup > beef'",
        ),
        ({"containing": ["meat", "steak"], "max_length": 2}, "'steak' and its ancestor 'meat'"),
        ({"kind": "closed"}, "'closed' cannot go with levels"),
        ({"algorithm": "two_phase"}, "cannot honour levels"),
        ({"levels": ["item"]}, "list only its ancestors"),
        ({"levels": ["ITEM"]}, "list only its ancestors"),
        ({"levels": ["kind"]}, "levels"),
    ],
)
def test_refusals(shared_con, options, message):
    with pytest.raises(duckhui.Error, match=message):
        mined(shared_con, **options)


def test_levels_from_the_top_down_are_refused(con):
    lines = "(SELECT n AS basket, n AS item, 1 AS utility, n // 2 AS low, n // 8 AS high FROM range(24) t(n))"
    assert len(duckhui.mine(lines, con=con, levels=["low", "high"], top_k=1)) == 1
    with pytest.raises(duckhui.OptionError, match="low divides high: list it first"):
        duckhui.mine(lines, con=con, levels=["high", "low"], top_k=1)


@pytest.mark.parametrize("lines_held", [None, pytest.param(8, marks=pytest.mark.slow)])
@pytest.mark.parametrize("seed", range(2))
def test_scores_on_other_baskets(con, monkeypatch, seed, lines_held):
    chance = random.Random(seed)
    ancestors = {i: (chance.choice(["a", "y", None]), chance.choice("aB")) for i in "abcde"}
    hierarchy = Hierarchy(ancestors)
    earlier, later = (
        shop.lines_of(
            *({i: chance.randint(-3, 9) for i in chance.sample("abcde", 3)} for _ in range(6))
        )
        for _ in range(2)
    )
    load(con, earlier, ancestors)
    options = {"top_k": 40, "max_length": 3}
    con.execute(
        f"CREATE TABLE best AS {shop.call('hui_mine', 'sales', levels=LEVELS[1:], **options)}"
    )
    load(con, later, ancestors)
    if lines_held:
        limit_lines(monkeypatch, con, lines_held)
    scores = duckhui.score("sales", "best", levels=LEVELS[1:], con=con)
    baskets = hierarchy.baskets(later)
    assert scores.select(f"{FOUND}, item_utilities, basket_utility").fetchall() == [
        shown(
            nodes,
            naive.utility(baskets, nodes),
            naive.support(baskets, nodes),
            [naive.utility(baskets, nodes, [node]) for node in nodes],
            sum(
                units
                for basket, _, units in later
                if set(nodes) <= set(by_basket(later, hierarchy)[basket])
            ),
        )
        for nodes, *_ in hierarchy.mine(earlier, **options)
    ]


def by_basket(lines, hierarchy):
    return {
        basket: [
            node for own, item, _ in lines if own == basket for node in hierarchy.nodes_of[item]
        ]
        for basket, _, _ in lines
    }


def test_scores_by_name(con):
    shop.load(con, MENU, COLUMNS)

    def scored(itemsets, levels=LEVELS[1:]):
        return duckhui.score("sales", itemsets, levels=levels, con=con)["utility"].fetchall()

    assert scored([["meat", "bag"], ["soup > beef"], ["fish"]]) == [(9,), (1,), (0,)]
    with pytest.raises(duckhui.DataError, match="'beef', which names several nodes"):
        scored([["beef"]])
    with pytest.raises(duckhui.DataError, match="'steak' and its ancestor 'meat'"):
        scored([["meat", "steak"]])
    with pytest.raises(duckhui.OptionError, match="give the levels that it was mined with"):
        scored(duckhui.mine("sales", levels=LEVELS[1:], top_k=1, con=con), None)
    for mined_with, levels in ((LEVELS[1:], "type"), ("type", LEVELS[1:])):
        best = duckhui.mine("sales", levels=mined_with, top_k=9, con=con)
        with pytest.raises(duckhui.OptionError, match="which these levels do not give"):
            scored(best, levels)


def test_sql_names_the_option_that_a_function_lacks(con):
    with pytest.raises(duckdb.Error, match="hui_rules has no option levels"):
        con.execute("FROM hui_rules('sales', levels := ['type'], top_k := 1)")


def test_a_stream_refuses_levels(con):
    with pytest.raises(duckhui.OptionError, match="stream cannot keep levels"):
        duckhui.create_stream("s", "sales", levels="type", slide=1, width=1, top_k=1, con=con)


@pytest.mark.slow
@pytest.mark.parametrize("report", [False, True])
def test_the_command(run, tmp_path, report):  # noqa: F811
    rows = [("basket", "item", "utility", "type", "category"), *MENU]
    (tmp_path / "menu.csv").write_text(
        "".join(f"{','.join(str(c or '') for c in row)}\n" for row in rows)
    )
    flags = "--levels", "type", "--levels", "category", "--top-k", 3, "--containing", "soup > beef"
    printed = run("mine", "menu.csv", *flags, *["-o", "menu.html"] * report)
    text = (tmp_path / "menu.html").read_text("utf-8") if report else printed.out
    if report:
        assert "beef (in meat) + beef (in soup)" in text
    else:  # A line for each member, with what it earns.
        assert [" ".join(line.split()[:5]) for line in text.splitlines()[1:3]] == [
            "beef (in meat) 14 15",
            "+ beef (in soup) 1",
        ]
    assert "matches no item" not in printed.err
