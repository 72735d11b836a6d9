"""Keys of any type or collation, the options that name items, and users' names and settings."""

import uuid
from datetime import date

import duckdb
import pytest
import shop

import duckhui

NOCASE = "VARCHAR COLLATE nocase"


def load(con, lines, basket="INTEGER", item="VARCHAR", more=""):
    shop.load(con, lines, f"basket {basket}, item {item}, utility INTEGER{more}")


@pytest.mark.parametrize(
    ("collation", "one", "other"),
    [
        ("nocase", "a1", "A1"),
        ("noaccent", "e", "é"),
        ("nfc", "é", "e\u0301"),
        ("de", "é", "e\u0301"),
    ],
)
# In DuckDB 1.4 a list has no collation.
@pytest.mark.parametrize(
    "basket", ["basket", "(basket, 1)", *["[basket]"] * (duckdb.__version__ > "2")]
)
def test_collated_baskets(con, collation, one, other, basket):
    load(con, [(one, 1, 5), (other, 2, 3)], f"VARCHAR COLLATE {collation}", "INTEGER")
    assert shop.mined(con, basket=basket, top_k=1) == [((1, 2), 8, 1)]
    without_con = duckhui.mine(con.table("sales"), basket=basket, top_k=1)
    assert without_con.select("itemset, utility, support").fetchall() == [([1, 2], 8, 1)]


@pytest.mark.parametrize("type_", [NOCASE, "VARCHAR"])
def test_collated_items_and_groups(con, type_):
    if type_ == "VARCHAR":
        con.execute("SET default_collation = 'nocase'")
    lines = [(1, "tea", 5, "n"), (1, "TEA", 1, "N"), (2, "Tea", 2, "N"), (2, "jam", 1, "n")]
    load(con, lines, item=type_, more=f", store {type_}")
    options = {"con": con, "group_by": "store"}
    assert duckhui.mine("sales", top_k=1, **options).fetchall() == [("N", ["TEA"], 8, 2, 8 / 9)]
    assert shop.earnings(con, top_k=9, excluding=["tEa"]) == {"jam": 1}
    assert shop.mined(con, top_k=9, containing=["tEa", "JAM"])[0][1:] == (3, 1)
    scores = duckhui.score("sales", "(SELECT 'n' AS store, ['teA'] AS itemset)", **options)
    assert scores.select("utility, support").fetchall() == [(8, 2)]


@pytest.mark.parametrize(
    ("type_", "item", "equal", "near"),
    [
        ("DECIMAL(4, 1)", "1.5", 1.5, 1.54),
        ("DECIMAL(4, 0)", "2", "2.0", 1.5),
        ("FLOAT", "0.1", 0.1, 0.100000001),
        ("DATE", "2020-01-01", "2020-01-01 00:00", "2020-01-01 10:00"),
        ("DATE", "9999-12-31", date(9999, 12, 31), "9999-12-31 10:00"),
        ("TIMESTAMP_S", "2020-01-01 10:00:00", "2020-01-01 10:00", "2020-01-01 10:00:00.2"),
        ("TIMESTAMP", "2020-01-01 10:00:00", "2020-01-01 10:00", "2020-01-01 10:00:00.0000002"),
        ("BLOB", "\\x00a", b"\0a", b"a"),
        ("UNION(n INTEGER, s VARCHAR)", 7, 7, 8),
        ("INTEGER[]", [1, 2], [1, 2], [2, 1]),
    ],
)
def test_a_name_matches_only_what_is_equal(con, type_, item, equal, near):
    load(con, [(1, item, 5)], item=type_)

    def count(**options):
        return len(duckhui.mine("sales", con=con, top_k=1, **options).select("utility").fetchall())

    assert (count(containing=[equal]), count(excluding=[equal])) == (1, 0)
    assert (count(containing=[near]), count(excluding=[near])) == (0, 1)
    in_sql = "SELECT utility FROM hui_mine('sales', top_k := 1, containing := [?::{}])"
    assert con.execute(in_sql.format(type_), [item]).fetchall() == [(5,)]


@pytest.mark.skipif(duckdb.__version__ < "2", reason="DuckDB 1.4 cannot group a VARIANT")
def test_variant_items(con):
    con.execute(
        "CREATE TEMP VIEW sales AS SELECT 1 basket, unnest([7::VARIANT, 'a']) item, 1 utility"
    )
    assert [row[0] for row in shop.mined(con, top_k=9, excluding=[7])] == [("a",)]


@pytest.mark.parametrize("type_", ["VARCHAR", "INTEGER"])
def test_a_name_that_is_no_item_matches_labels(con, type_):
    lines = [(1, 1, 1, "tea"), (1, 2, 2, "post"), (1, 3, 4, "post"), (1, 4, 8, "1")]
    load(con, lines, item=type_, more=", name VARCHAR")

    def best(**options):
        return [row[1] for row in shop.mined(con, label="name", top_k=1, **options)]

    assert best(excluding=["post"]) == [9]
    assert best(excluding=["1"]) == [14]
    assert best(excluding=["never sold"]) == [15]
    assert best(containing=["tea"], max_length=1) == [1]
    assert best(containing=["never sold"]) == []
    with pytest.raises(duckhui.OptionError, match="'post', which names 2 items"):
        duckhui.mine("sales", con=con, label="name", top_k=1, containing=["post"])


@pytest.mark.parametrize("option", ["antecedent", "containing", "excluding"])
def test_a_list_of_lists_is_refused(con, option):
    load(con, [(1, "a", 1), (1, "b", 1)])
    with pytest.raises(duckdb.Error, match="one flat list"):
        con.execute(shop.call("hui_rules", "sales", top_k=1, **{option: [["a"], ["b"]]}))
    for nested in ([["a"], ["b"]], [("a",)]):
        with pytest.raises(duckhui.OptionError, match="one flat list"):
            duckhui.rules("sales", con=con, top_k=1, **{option: nested})


@pytest.mark.parametrize(
    ("type_", "items"),
    [
        ("UUID", [uuid.UUID(int=1), uuid.UUID(int=2**127)]),
        ("HUGEINT", [-(2**127) + 1, 2**127 - 1]),
        ("UHUGEINT", [1, 2**128 - 1]),
        ("UBIGINT", [1, 2**64 - 1]),
    ],
)
def test_wide_ids_in_python(con, type_, items):
    load(con, [(1, str(item), 2) for item in items], item=type_)
    for source, own in (("sales", con), (con.table("sales"), None)):
        best = duckhui.mine(source, con=own, top_k=1)
        for itemsets in ([items], best):
            scores = duckhui.score(source, itemsets, con=own)
            assert scores.select("itemset, utility").fetchall() == [(items, 4)]


WINDOWS = {"slide": 1, "width": 2}
CALLS = {
    "hui_mine": {"top_k": 3},
    "hui_rules": {"top_k": 3},
    "hui_score": {"itemsets": "(SELECT ['b', 'a'] AS itemset UNION ALL SELECT ['c'])"},
    "hui_baskets": {"itemset": ["a"]},
    "hui_changes": WINDOWS | {"top_k": 3},
    "hui_filter": WINDOWS | {"min_utility": 1},
    "hui_candidates": WINDOWS | {"min_utility": 1},
}


def results(con, function, **options):
    options = CALLS[function] | options
    positional = [options.pop(name) for name in ("itemsets", "itemset") if name in options]
    return con.execute(shop.call(function, "sales", *positional, **options)).fetchall()


@pytest.fixture
def stores(con):
    baskets = [{"a": 1, "b": 2, "c": 5}, {"a": 9, "b": 2}, {"a": 3, "c": 1}]
    load(con, [(*line, line[0] // 3) for line in shop.lines_of(*baskets)], more=", store INTEGER")
    return con


@pytest.mark.parametrize("function", CALLS)
def test_no_name_of_a_group_hides_an_inner_column(stores, function):
    expected, name = results(stores, function, group_by="store"), "store"
    for new in ("units", "items", "scope", "total", "set_id", "window_slot", "low", "group_1"):
        stores.execute(f"ALTER TABLE sales RENAME {name} TO {new}")
        assert results(stores, function, group_by=new) == expected
        name = new


@pytest.mark.parametrize("function", CALLS)
def test_lists_as_groups_and_baskets(stores, function):
    expected = [([row[0]], *row[1:]) for row in results(stores, function, group_by="store")]
    stores.execute("ALTER TABLE sales ALTER store TYPE INTEGER[] USING [store]")
    assert results(stores, function, group_by="store") == expected
    assert len(results(stores, function, group_by="store", basket="[basket]")) == len(expected)


@pytest.mark.parametrize(
    "setting",
    [
        "preserve_identifier_case = false",
        "arrow_output_version = '1.4'; SET arrow_output_list_view = true",
        "arrow_output_version = '1.4'; SET produce_arrow_string_view = true",
        "arrow_large_buffer_size = true",
    ],
)
def test_settings_change_no_result(stores, setting):
    expected = [results(stores, function) for function in CALLS]
    stores.execute(f"SET {setting}")
    assert [results(stores, function) for function in CALLS] == expected


@pytest.mark.parametrize("setting", ["Calendar = 'buddhist'", "disable_timestamptz_casts = true"])
@pytest.mark.parametrize(
    ("slide", "start"),
    [("1 week", "2024-01-01"), ("1 month", "2024-01-01"), ("12 hours", "2024-01-03")],
)
def test_zoned_windows_under_any_calendar(con, setting, slide, start):
    con.execute("SET TimeZone = 'Asia/Bangkok'")
    type_ = "TIMESTAMPTZ" if duckdb.__version__ < "2" else "TIMESTAMPTZ_NS"
    load(con, [(1, "a", 1, "2024-01-03 01:00:00+07")], more=f", ts {type_}")
    expected = con.execute("SELECT epoch(?::TIMESTAMPTZ)", [start]).fetchall()
    con.execute(f"SET {setting}")
    windows = duckhui.changes("sales", con=con, ts="ts", slide=slide, width=slide, top_k=1)
    assert windows.select("epoch(window_start)").fetchall() == expected


@pytest.mark.parametrize("role", ["item", "basket", "label", "group_by"])
def test_one_line_never_earns_twice(con, role):
    load(con, [(1, "beef", 5, "meat")], more=", category VARCHAR")
    options = {role: "unnest([item, category])", "top_k": 1}
    with pytest.raises(duckhui.OptionError, match="makes several lines of one"):
        duckhui.mine("sales", con=con, **options)
    if role == "item":
        assert shop.earnings(con, utility="1", **options) == {"beefmeat": 2}
        assert shop.earnings(con, utility="unnest([utility, 1])", **options) == {"beefmeat": 6}


def test_a_volatile_expression_is_read_once(con, tmp_path):
    duckhui.generate(path := str(tmp_path / "sales.parquet"), baskets=500, con=con)
    singles = {"utility": "utility * random()", "min_support": 1, "max_length": 1}
    for basket in ("basket", "basket::VARCHAR"):
        shares = duckhui.mine(path, con=con, basket=basket, **singles).aggregate("sum(share)")
        assert shares.fetchall() == [(pytest.approx(1, abs=1e-9),)]


@pytest.mark.parametrize("name", ["timeout_fee", "max_results", "[HUI-LIMIT] x"])
def test_the_class_of_an_error_does_not_depend_on_its_words(con, name):
    shop.load(con, [(1, "a", None)], f'basket INTEGER, item VARCHAR, "{name}" INTEGER')
    with pytest.raises(duckhui.DataError, match="is NULL in 1 row") as raised:
        duckhui.mine("sales", con=con, utility=name, top_k=1)
    assert raised.value.code == "HUI-DATA"
    with pytest.raises(duckdb.Error, match=r"Error: \[HUI-DATA\] utility"):
        shop.mined(con, utility=name, top_k=1)


def test_names_in_an_index_and_a_stream(con):
    lines = [(1, "T1", 5, "tea"), (1, "P", 1, "post"), (2, "T2", 2, "mate"), (2, "P", 1, "post")]
    load(con, lines, item=NOCASE, more=", name VARCHAR")
    duckhui.create_index("i", "sales", con=con, label="name")
    found = shop.earnings(
        con, function="hui_mine_index", source="i", top_k=9, excluding=["post", "t2"]
    )
    assert found == {"T1": 5}
    options = {"slide": 1, "width": 1, "top_k": 1, "label": "name", "containing": ["tea"]}
    duckhui.create_stream("s", "sales", con=con, **options)
    shop.insert(con, [(3, "T1", 0, "chai"), (3, "T2", 0, "tea")] * 2)
    duckhui.refresh("s", con=con)
    stored = con.execute("SELECT window_start, utility FROM s.itemsets ORDER BY 1").fetchall()
    assert stored == [(2, 3), (3, 0)]


def test_a_mistyped_source_leaves_a_transaction_whole(con):
    load(con, [])
    con.execute("BEGIN; INSERT INTO sales VALUES (1, 'tea', 1)")
    for mistake in ({"source": "sails"}, {"source": "sales", "item": "itme"}):
        with pytest.raises(duckhui.Error):
            duckhui.mine(con=con, top_k=1, **mistake)
    con.commit()
    assert con.execute("SELECT count(*) FROM sales").fetchall() == [(1,)]
