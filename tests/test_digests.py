"""No change of a value passes a stream or an index unseen."""

import pytest
import shop
from streaming import assert_current, refresh

import duckhui
from duckhui.plan.stored import digests

WORD = 2**64
UNEQUAL = {
    "BIGINT": "0; -1; 1; 4294967295",
    "HUGEINT": f"0; -1; 1; -2; {WORD}; {WORD + 1}",
    "UHUGEINT": f"0; 1; {WORD}; {WORD + 1}",
    "DECIMAL(18,2)": "0; -0.01",
    "DECIMAL(19,2)": "0; -0.01; 0.01; -0.02",
    "DOUBLE": "0; 'nan'; 'inf'; 5e-324",
    "BIGNUM": f"0; -1; {WORD}",
    "UUID": "'00000000-0000-0001-0000-000000000000'; '00000000-0000-0000-0000-000000000001'",
    "INTERVAL": "'0 days'; '1 day'; '1 microsecond'; '1 month'; '30 days'",
    "INTERVAL[]": "['1 day']; ['1 microsecond']; ['1 month']",
    "TIMETZ": "'10:00:00+00'; '11:00:00+01'",
    "TIMESTAMP_NS": "'1970-01-01'; '1970-01-01 00:00:00.000000001'",
    "VARCHAR": "''; 'a'; 'A'; 'a '; chr(0)",
    "BLOB": r"''; '\x00'; '\x00\x00'; '\x01'",
    "BIT": "'0'; '00'; '1'",
    "JSON": "'null'; '1'; '\"1\"'",
    "INTEGER[]": "[]; [NULL]; [0]; [0, 0]; [NULL, NULL]; [0, 1]; [1]",
    "INTEGER[][]": "[[1], [2]]; [[1, 2]]; [[1, 2], []]; [[], [1, 2]]",
    "HUGEINT[2]": "[0, 0]; [0, -1]; [-1, 0]",
    "STRUCT(a HUGEINT, b VARCHAR)": "(0, 'a'); (-1, 'a'); (0, 'A'); (NULL, NULL)",
    "MAP(INTEGER, HUGEINT)": "MAP {}; MAP {0: 0}; MAP {0: -1}; MAP {0: NULL}",
    "UNION(a INTEGER, b INTEGER)": "union_value(a := 0); union_value(b := 0)",
    "VARIANT": "0; -1; '0'; [0]",
}


@pytest.mark.parametrize("type_", UNEQUAL)
def test_unequal_values_have_unequal_digests_in_either_column(shared_con, type_):
    values = ", ".join(f"(({each})::{type_})" for each in ["NULL", *UNEQUAL[type_].split("; ")])
    pairs = f"(VALUES {values}) AS one(a), (VALUES {values}) AS other(b)"
    digest = digests.digest({"a": type_, "b": type_})
    query = (
        f"SELECT count(*) - count(DISTINCT {digest}), count(*) FILTER ({digest} = 0) FROM {pairs}"
    )
    assert shared_con.execute(query).fetchall() == [(0, 0)]


def test_texts_that_differ_in_every_eighth_byte_or_in_case(shared_con):
    texts = """
        SELECT ('shelf n' || chr(a::INTEGER) || ' tray n' || chr(b::INTEGER)) COLLATE nocase AS text
        FROM range(48, 123) AS one(a), range(48, 123) AS other(b)
    """
    query = f"SELECT count(DISTINCT {digests.digest({'text': 'VARCHAR'})}) FROM ({texts})"
    assert shared_con.execute(query).fetchall() == [(75 * 75,)]


def test_sums_of_digests_that_differ_in_both_halves(shared_con):
    query = f"""
        SELECT count(DISTINCT part), count(DISTINCT whole) FROM (
            SELECT {digests.part_digest("total")} AS part, {digests.window_signature("total")} AS whole
            FROM (VALUES (0::HUGEINT, 1, 0), ({WORD + 1}, 1, 0)) AS sums(total, basket_count, decimals)
            GROUP BY total, basket_count, decimals
        )
    """
    assert shared_con.execute(query).fetchall() == [(2, 2)]


@pytest.mark.parametrize(
    ("type_", "step", "options"),
    [
        ("INTEGER", 1, {"ts": "ts", "slide": "1 day", "width": "1 day"}),
        ("DECIMAL(9, 2)", 0.01, {"slide": 1, "width": 1}),
    ],
)
def test_a_return_that_takes_a_sum_below_zero(con, type_, step, options):
    lines = [(1, "a", 0, "2024-01-01"), (1, "b", step, "2024-01-01")]
    shop.load(con, lines, f"basket INTEGER, item VARCHAR, qty {type_}, ts DATE", "till")
    con.execute(
        "CREATE VIEW sales AS SELECT basket, item, ts, sum(qty) utility FROM till GROUP BY ALL"
    )
    duckhui.create_index("i", "sales", con=con)
    duckhui.create_stream("s", "sales", con=con, top_k=3, **options)
    shop.insert(con, [(1, "a", -step, "2024-01-01")], "till")
    with pytest.raises(duckhui.StoreError, match="has changed"):
        duckhui.mine_index("i", con=con, top_k=3)
    duckhui.refresh("i", con=con)
    assert shop.mined(con, "hui_mine_index", "i", top_k=3) == shop.mined(con, top_k=3)
    assert refresh(con) == ("refreshed", 1, 0)
    assert_current(con, options | {"top_k": 3})
