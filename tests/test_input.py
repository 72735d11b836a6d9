"""Sources, columns and expressions, and what bad ones are told."""

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import shop

import duckhui

LINES = {"basket": [1, 1, 2], "item": ["a", "b", "a"], "utility": [3, 4, 5]}
BEST = [(["a"], 8, 2, 8 / 12)]


@pytest.fixture
def sales(con):
    shop.load(con, list(zip(*LINES.values(), strict=True)))
    return con


@pytest.mark.parametrize(
    ("setup", "source"),
    [
        ("CREATE VIEW v AS FROM sales", "v"),
        ("CREATE TEMP TABLE t AS FROM sales", "t"),
        ('CREATE TABLE "My Sales" AS FROM sales', "My Sales"),
        ("CREATE SCHEMA s; CREATE TABLE s.t AS FROM sales", "s.t"),
        ("BEGIN; CREATE TABLE uncommitted AS FROM sales", "uncommitted"),
        ("", "(SELECT * FROM sales WHERE item <> ')' -- all (of them\n)"),
        ("COPY sales TO '{dir}/it''s.parquet'", "{dir}/it's.parquet"),
        ("COPY sales TO '{dir}/p' (FORMAT parquet, PARTITION_BY basket)", "{dir}/p/*/*.parquet"),
        ("COPY sales TO '{dir}/s.csv.gz'", "{dir}/s.csv.gz"),
        ("COPY sales TO '{dir}/s.jsonl' (FORMAT json)", "{dir}/s.jsonl"),
    ],
)
def test_sources(sales, tmp_path, setup, source):
    sales.execute(setup.format(dir=tmp_path))
    source = source.format(dir=tmp_path)
    assert sales.sql(shop.call("hui_mine", source, top_k=1)).fetchall() == BEST
    assert duckhui.mine(source, con=sales, top_k=1).fetchall() == BEST


def test_ctes_frames_and_parameters(sales):
    sales.register("frame", pd.DataFrame(LINES))
    for query in (
        "WITH mine AS (FROM sales) FROM hui_mine('mine', top_k := ?)",
        "FROM hui_mine('frame', top_k := ?)",
    ):
        assert sales.execute(query, [1]).fetchall() == BEST


@pytest.mark.parametrize(
    "make",
    [
        pd.DataFrame,
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda lines: duckdb.from_arrow(pa.table(lines)),
    ],
)
@pytest.mark.parametrize("with_con", [False, True])
def test_python_sources(con, make, with_con):
    source = make(LINES)
    if isinstance(source, duckdb.DuckDBPyRelation):
        source = con.from_arrow(pa.table(LINES))
    assert duckhui.mine(source, con=con if with_con else None, top_k=1).fetchall() == BEST
    assert con.execute("FROM duckdb_views() WHERE NOT internal").fetchall() == []


def test_python_mines_once(sales):
    result = duckhui.mine("sales", con=sales, top_k=1)
    sales.execute("DROP TABLE sales")
    assert result.fetchall() == result.filter("support > 0").fetchall() == BEST


def test_names_win_over_expressions(con):
    shop.load(
        con,
        [(1, "a", 10, 3, 99)],
        '"Order ID" INT, "Sub-Category" TEXT, price INT, cost INT, t INT',
    )
    options = {"basket": "order id", "item": "Sub-Category", "utility": "price-cost", "top_k": 1}
    assert shop.earnings(con, **options) == {"a": 7}
    con.execute('ALTER TABLE sales RENAME t TO "price-cost"')
    assert shop.earnings(con, **options) == {"a": 99}


def test_expressions_may_use_subqueries_lambdas_and_fields(sales):
    sales.execute("CREATE TABLE prices AS SELECT 'a' AS name, 10 AS price")
    price = "coalesce((SELECT price FROM prices WHERE name = item), 0)"
    assert shop.earnings(sales, utility=price, top_k=1) == {"a": 20}
    doubled = "list_transform([utility], lambda x: x * 2)[1] + {'k': 1}.k -- twice, plus one"
    assert shop.earnings(sales, utility=doubled, top_k=1) == {"a": 18}


def test_composite_baskets(con):
    columns = "receipt INT, store INT, item TEXT, utility INT"
    shop.load(con, [(1, 1, "a", 3), (1, 2, "b", 4), (None, 1, "c", 1), (None, 1, "d", 1)], columns)
    for basket in ("(receipt, store)", "(receipt + 1, store)"):
        with pytest.raises(duckdb.Error, match=r"basket \(.*store\)\) is NULL in 2 row"):
            shop.mined(con, basket=basket, min_utility=1)
        assert shop.earnings(con, basket=basket, min_utility=1, nulls="skip") == {"a": 3, "b": 4}


def test_empty_rows_are_ignored(sales):
    shop.insert(sales, [(None, None, None)])
    assert sales.sql(shop.call("hui_mine", "sales", top_k=1)).fetchall() == BEST


def test_labels_are_the_most_frequent_names(con):
    names = [(1, "tea"), (1, "TEA"), (1, "tea"), (2, None), (3, "b"), (3, "a")]
    shop.load(
        con,
        [(1, item, 1, name) for item, name in names],
        "basket INT, item INT, utility INT, name TEXT",
    )
    result = duckhui.mine("sales", con=con, label="name", top_k=1)
    assert result.select("itemset, labels").fetchall() == [([1, 2, 3], ["tea", "2", "a"])]


def test_a_glob_keeps_the_decimals_of_later_files(con, tmp_path):
    for name, utility in (("a", "1"), ("b", "0.4")):
        con.execute(
            f"COPY (SELECT 1 basket, 'a' item, {utility} utility) TO '{tmp_path}/{name}.parquet'"
        )
    assert shop.mined(con, source=f"{tmp_path}/*.parquet", top_k=1)[0][1] * 10 == 14


def test_a_long_top_k_comes_in_order(con):
    duckhui.generate("sales", baskets=2000, con=con)
    rows = con.execute(
        "SELECT -utility, len(itemset), itemset FROM hui_mine('sales', top_k := 200000)"
    ).fetchall()
    assert len(rows) == 200_000
    assert rows == sorted(rows)


def test_settings_do_not_change_results(sales):
    sales.execute("SET default_order = 'desc'; SET integer_division = true")
    assert [row[0] for row in shop.mined(sales, top_k=3)] == [("a",), ("a", "b"), ("b",)]
    assert sales.sql(shop.call("hui_mine", "sales", min_share=0.6)).fetchall() == BEST


class TestCsv:
    def mined(self, con, tmp_path, text, **options):
        (tmp_path / "s.csv").write_text(text)
        return shop.mined(con, source=str(tmp_path / "s.csv"), **options)

    def test_keys_are_never_altered(self, con, tmp_path):
        items = ["007", "1.1", "1.10", "1230000", "123E4", "7"]
        text = "basket,item,utility\n" + "".join(f"{item},{item},1\n" for item in items)
        assert [row[0] for row in self.mined(con, tmp_path, text, top_k=99)] == [
            (i,) for i in items
        ]

    def test_types_come_from_the_whole_file(self, con, tmp_path):
        text = "basket,item,utility\n" + "1,5,1\n" * 40_000 + "C2,5,2.55\n"
        ((itemset, utility, support),) = self.mined(con, tmp_path, text, top_k=9)
        assert (itemset, float(utility), support) == ((5,), 40_002.55, 2)

    @pytest.mark.parametrize("number", ["1.250", "1,5", "$3", "0x10", "1_000"])
    def test_doubtful_numbers_are_refused(self, con, tmp_path, number):
        with pytest.raises(duckdb.Error, match=r"duckhui\.read"):
            self.mined(con, tmp_path, f"basket;item;utility\n1;a;{number}\n2;a;3\n", top_k=1)

    def test_doubtful_numbers_in_an_expression_are_refused(self, con, tmp_path):
        with pytest.raises(duckdb.Error, match=r"'price'.*duckhui\.read"):
            self.mined(con, tmp_path, "basket;item;price\n1;a;1,5\n", utility="2 * price", top_k=1)

    @pytest.mark.parametrize(
        ("rows", "expected"),
        [
            ("#1,1,a\n#1,2,b\n2,4,a\n3,8,a\n", {"a": 13, "b": 2}),
            ("1,1,tea #1\n2,2,tea #2\n3,4,tea #1\n", {"tea #1": 5, "tea #2": 2}),
            ("1,1,'a\n2,2,a'\n3,4,b\n", {"'a": 1, "a'": 2, "b": 4}),
        ],
    )
    def test_no_row_is_taken_for_a_comment_or_a_quote(self, con, tmp_path, rows, expected):
        found = self.mined(con, tmp_path, f"basket,utility,item\n{rows}", top_k=9, max_length=1)
        assert {item: utility for (item,), utility, _ in found} == expected

    def test_a_short_row_is_not_skipped(self, con, tmp_path):
        with pytest.raises(duckdb.Error, match="rows differ in their number of fields"):
            self.mined(con, tmp_path, "basket,item,utility\n1,a,1\n#2,a\n3,a,8\n", top_k=1)

    def test_access_settings_hold(self, con, tmp_path):
        con.execute("SET enable_external_access = false")
        with pytest.raises(duckdb.Error, match="disabled by configuration"):
            self.mined(con, tmp_path, "basket,item,utility\n1,a,1\n", top_k=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "sails"}, "sails does not exist"),
        ({"source": "missing.parquet"}, "missing.parquet"),
        ({"source": "SELECT * FROM sales"}, "goes in parentheses"),
        ({"source": "(FROM sales); DROP TABLE sales; (SELECT 1)"}, "exactly one query"),
        ({"item": "itme"}, r"no column 'itme' for item \(it has basket, item, utility\).*'item'"),
        ({"item": "Sub-Category"}, "no column 'Sub-Category' for item"),
        ({"basket": "Order ID"}, "no column 'Order ID' for basket"),
        ({"utility": "utility * prise"}, "no column 'prise' for utility"),
        ({"utility": "item"}, r"utility \(item\) must be a number, but it is VARCHAR"),
        ({"utility": "1; DROP TABLE sales"}, "utility must be a column name or one SQL expression"),
        ({"utility": "1) FROM sales UNION SELECT (2"}, "one SQL expression"),
        ({"utility": "utility, 1"}, "one SQL expression"),
        ({"utility": "sum(utility)"}, r"utility .*aggregate"),
        ({"item": "nullif(item, 'a')"}, r"item \(.*\) is NULL in 2 row.*nulls := 'skip'"),
        ({"utility": "NULL"}, "is NULL in 3 row"),
        ({"utility": "'nan'::DOUBLE"}, "NaN or infinity"),
        ({"utility": "'-inf'::FLOAT"}, "NaN or infinity"),
        ({"utility": "2e18::BIGINT"}, "more than 62 bits"),
        ({"utility": "1e30::HUGEINT"}, "more than 62 bits"),
        ({"utility": "1e308"}, "more than 62 bits"),
        ({"utility": "1e9::DECIMAL(38, 12) + 0.000000000001"}, "more than 62 bits"),
        ({"top_k": None}, "min_utility, min_share, top_k or min_support"),
        ({"min_utility": 0}, "min_utility must be a number above zero, not 0"),
        ({"min_utility": "ten"}, "min_utility must be a number above zero, not 'ten'"),
        ({"min_share": 5}, "min_share must be a fraction above 0 and at most 1"),
        ({"min_share": 0.5, "utility": "-utility"}, "net total above zero, but it is -12"),
        ({"top_k": 2.5}, "top_k must be a whole number"),
        ({"top_k": True}, "top_k must be a whole number"),
        ({"min_support": 1.5}, "min_support must be a whole number of baskets, or a fraction"),
        ({"kind": "shut"}, "kind must be one of 'all', 'closed', 'maximal'"),
        ({"kind": "maximal"}, "'maximal' cannot go with top_k"),
        ({"min_length": 3, "max_length": 2}, "min_length needs 3 items but max_length allows 2"),
        ({"containing": ["a", "b"], "max_length": 1}, "containing needs 2 items"),
        ({"containing": ["a"], "excluding": ["a"]}, "'a' is in both containing and excluding"),
        ({"containing": ["a", None]}, "containing must be a list of items without NULL"),
        ({"containing": [1.5], "item": "basket"}, "the items are whole numbers"),
        ({"algorithm": "thui"}, "windows only"),
        ({"group_by": "nullif(item, 'b')"}, "NULL on some lines of basket 1"),
        ({"group_by": "utility"}, "name of a result column"),
    ],
)
def test_bad_input_gets_one_clear_sentence(sales, options, message):
    options = {"source": "sales", "top_k": 1} | options
    source = options.pop("source")
    with pytest.raises(duckdb.Error, match=message) as in_sql:
        sales.execute(
            f"SELECT count(itemset) {shop.call('hui_mine', source, **options)}"
        ).fetchall()
    assert "Python exception" not in str(in_sql.value)
    with pytest.raises(duckhui.Error, match=message) as in_python:
        duckhui.mine(source, con=sales, **options)
    assert "\n" not in str(in_python.value)
    assert sales.sql(shop.call("hui_mine", "sales", top_k=1)).fetchall() == BEST


def test_python_mistakes(con):
    with pytest.raises(duckhui.OptionError, match="no option topk; did you mean 'top_k'"):
        duckhui.mine(pa.table(LINES), topk=1)
    with pytest.raises(duckhui.OptionError, match="cannot read this int"):
        duckhui.mine(3, top_k=1)
    with pytest.raises(duckhui.OptionError, match="not nan"):
        duckhui.mine(pa.table(LINES), min_utility=float("nan"))
