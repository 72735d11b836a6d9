"""Baskets that do not come as one priced line to a row: lists, joined cells and composite keys."""

import duckdb
import pytest
import shop

import duckhui

COUNTED = {"a": 3, "b": 2, "ab": 4}


@pytest.fixture
def carts(con):
    con.execute("""
        CREATE TABLE sales AS FROM (VALUES
            (1, 'N', ['a', 'b'], 'a, b,', [1, 2]), (1, 'S', ['b', 'a'], 'b,a', [4, 8]),
            (2, 'N', ['a'], ' a', [16]), (3, 'N', [], NULL, [])
        ) AS t("no #", store, listed, joined, amounts)
    """)
    return con


def earned(relation):
    rows = relation.select("itemset, utility").fetchall()
    return {"".join(itemset): utility for itemset, utility in rows}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"items": "listed"}, COUNTED),
        ({"items": "joined", "separator": ","}, COUNTED),
        ({"items": "to_json(listed)", "separator": ","}, COUNTED),
        ({"items": "replace(to_json(listed), chr(34), chr(39))", "separator": ","}, COUNTED),
        ({"items": "listed", "basket": ["no #", "lower(store)"]}, COUNTED),
        ({"items": "listed", "utility": "unnest(amounts)"}, {"a": 25, "b": 6, "ab": 15}),
        ({"items": "listed", "utility": 0.5}, {"a": 1.5, "b": 1, "ab": 2}),
        ({"items": "listed", "basket": ["store"], "min_support": 2, "max_length": 1}, {"a": 3, "b": 2}),
    ],
)  # fmt: skip
def test_several_items_to_a_row(carts, options, expected):
    options = {"utility": 1, "top_k": 9} | options
    assert earned(carts.sql(shop.call("hui_mine", "sales", **options))) == expected
    assert earned(duckhui.mine("sales", con=carts, **options)) == expected


def test_a_composite_basket_keeps_receipts_apart(carts):
    options = {"items": "listed", "utility": 1, "con": carts}
    assert len(duckhui.baskets("sales", ["b"], basket="no #", **options)) == 1
    assert len(duckhui.baskets("sales", ["b"], basket=["no #", "store"], **options)) == 2
    assert sorted(duckhui.baskets("sales", ["b"], **options)["basket"].fetchall()) == [(1,), (2,)]


def test_joined_cells_in_a_csv_file(con, tmp_path):
    path = tmp_path / "carts.csv"
    path.write_text('day,basket\n1,"a, b"\n1,"b,a"\n,\n2,a\n')
    options = {"items": "basket", "separator": ",", "utility": 1, "top_k": 9}
    assert earned(con.sql(shop.call("hui_mine", str(path), **options))) == COUNTED
    assert earned(duckhui.mine(path, con=con, **options)) == COUNTED


def test_an_empty_row_beside_a_constant_utility(con):
    shop.load(con, [(1, "a", 5), (None, None, None)])
    assert shop.earnings(con, utility=1, top_k=1) == {"a": 1}


@pytest.mark.slow
def test_streams_and_indexes_keep_these_options(carts):
    options = {"items": "joined", "separator": ",", "utility": 1, "con": carts}
    with pytest.raises(duckhui.OptionError, match="items needs a basket"):
        duckhui.create_index("i", "sales", **options)
    options["basket"] = ["no #", "store"]
    duckhui.create_index("i", "sales", **options)
    assert earned(duckhui.mine_index("i", con=carts, top_k=9)) == COUNTED
    duckhui.create_stream("s", "sales", slide=9, width=9, top_k=9, **options)
    carts.execute("INSERT INTO sales (\"no #\", store, joined) VALUES (4, 'N', 'b')")
    duckhui.refresh("s", con=carts)
    assert earned(carts.sql("FROM s.itemsets")) == COUNTED | {"b": 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": "joined"}, "is VARCHAR: split it with separator"),
        ({"items": "listed", "separator": ","}, "leave out separator"),
        ({"items": "listed", "item": "store"}, "not both"),
        ({"separator": ","}, "add items := "),
        ({"items": "listed", "utility": "no #"}, "each would earn all"),
        ({"items": "listed", "utility": None}, "count lines with utility := 1"),
        ({"items": "listed", "label": "store"}, "one name"),
        ({"item": "store"}, "name one with basket := "),
        ({"items": "listed", "basket": "2 * no # + 1"}, """basket := '2 \\* "no #" \\+ 1'"""),
        ({"items": "listed", "utility": True}, "an expression or a number"),
    ],
)
def test_mistakes_name_their_cure(carts, options, message):
    with pytest.raises(duckdb.Error, match=message):
        shop.mined(carts, **{"utility": 1, "top_k": 1} | options)


@pytest.mark.parametrize(
    ("baskets", "expected"),
    [
        ([["a", "b"], {"b", "a"}, ("a",), []], COUNTED),
        ([{"a": 1, "b": 2}, {"a": 0.5}, {}], {"a": 1.5, "b": 2, "ab": 3}),
        ([], {}),
    ],
)
def test_python_lists(con, baskets, expected):
    assert earned(duckhui.mine(baskets, con=con, top_k=9)) == expected


@pytest.mark.parametrize(
    ("baskets", "message"),
    [
        (["a.csv", "b.csv"], "holds baskets"),
        ([["a"], {"a": 1}], "one kind"),
        ([(1, "a", 3)], "of one type"),
        ([{"basket": 1, "item": 2, "utility": 3}], "make a frame"),
        ([{"order": 1, "name": "tea"}], "make a frame"),
    ],
)
def test_python_lists_of_something_else(con, baskets, message):
    with pytest.raises(duckhui.OptionError, match=message):
        duckhui.mine(baskets, con=con, top_k=1)
