"""Mining through the stored transactional array, in one range of items and in many."""

import duckdb
import naive
import pytest
import shop
from hypothesis import given
from hypothesis import strategies as st
from spilling import limit_lines
from test_known_answers import assert_answer, cases

import duckhui
from duckhui.runtime import budget


@pytest.fixture
def paper(con):
    shop.load(con, shop.COUI_PAPER)
    con.execute("CALL hui_create_index('i', 'sales')").fetchall()
    return con


def test_coui_paper(paper):
    assert paper.execute(
        "SELECT item, frequency, twu FROM i.items ORDER BY position"
    ).fetchall() == [
        ("A", 5, 109),
        ("C", 5, 176),
        ("D", 4, 253),
        ("B", 5, 280),
        ("E", 8, 372),
    ]
    found = shop.earnings(paper, function="hui_mine_index", source="i", min_share=0.3)
    assert found == {"B": 240, "BE": 240, "BDE": 182, "BD": 172}


@given(shop.sales(), shop.options(), st.sampled_from([1, 30]), st.booleans())
def test_any_options(shared_con, monkeypatch, lines, options, copies, small):
    lines = [
        (basket + 10 * copy, item, utility)
        for basket, item, utility in lines
        for copy in range(copies)
    ]
    lines.append((0, "z", 9999))
    shop.load(shared_con, lines)
    shared_con.execute(
        "DROP SCHEMA IF EXISTS i CASCADE; CALL hui_create_index('i', 'sales')"
    ).fetchall()
    limit_lines(monkeypatch, shared_con, 12 if small else 10_000)
    rows = shop.mined(shared_con, "hui_mine_index", "i", **options)
    expected = naive.mine(naive.to_baskets(lines, options.get("excluding", ())), **options)
    shop.assert_same(rows, expected, options)


@pytest.mark.parametrize("case", cases("hui_mine"))
@pytest.mark.slow
def test_public_data(con, data, monkeypatch, tasks, case):
    columns, _, search = (
        case["arguments"].rpartition(", ")
        if "basket" in case["arguments"]
        else ("", "", case["arguments"])
    )
    con.execute(
        f"CALL hui_create_index('i', '{data / case['file']}'{columns and ', '}{columns})"
    ).fetchall()
    assert_answer(con, f"hui_mine_index('i', {search})", case)
    assert len(tasks) == 1
    if tasks[0][0] > 1000:
        limit_lines(monkeypatch, con, tasks[0][0] * 2 // 3)
        assert_answer(con, f"hui_mine_index('i', {search})", case)
        assert tasks[1:] and max(tasks[1:]) < tasks[0]


@pytest.mark.slow
def test_ranges_are_sized_from_memory_limit_though_one_item_is_everywhere(tmp_path, tasks):
    with duckhui.connect(str(tmp_path / "big.duckdb")) as con:
        duckhui.generate("lines", baskets=400_000, basket_length=3, pattern_length=2, con=con)
        con.execute("""
            CREATE VIEW sales AS SELECT basket, item, utility FROM lines
            UNION ALL SELECT i + 1, 0, 1 FROM range(400000) t(i)
        """)
        expected = sorted(shop.mined(con, min_share=0.002))
        con.execute("SET memory_limit = '100MB'")
        duckhui.create_index("i", "sales", con=con)
        assert sorted(shop.mined(con, "hui_mine_index", "i", min_share=0.002)) == expected
    assert len(tasks) > 2
    assert max(tasks[1:])[0] <= 10**8 // budget.BYTES_PER_LINE < 400_000


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE sales SET utility = utility + 1 WHERE basket = 3",
        "UPDATE sales SET basket = 11 WHERE basket = 3 AND item = 'A'",
        "DELETE FROM sales",
        "INSERT INTO sales FROM sales LIMIT 1",
        "ALTER TABLE sales ALTER utility TYPE DECIMAL(9, 2)",
        "ALTER TABLE sales ALTER utility TYPE DECIMAL(9, 2) USING utility / 100",
    ],
)
def test_a_changed_source_never_gives_old_answers(paper, change):
    assert duckhui.refresh("i", con=paper).select("action").fetchall() == [("unchanged",)]
    paper.execute(change)
    with pytest.raises(duckdb.Error, match=r"hui_refresh\('i'\)"):
        shop.mined(paper, "hui_mine_index", "i", top_k=3)
    duckhui.refresh("i", con=paper)
    assert shop.mined(paper, "hui_mine_index", "i", top_k=3) == shop.mined(paper, top_k=3)


def test_labels_decimals_and_fixed_options(paper):
    options = {"con": paper, "utility": "utility * 0.25", "label": "lower(item)"}
    duckhui.create_index("j", "sales", **options)
    expected = duckhui.mine("sales", top_k=3, **options).fetchall()
    assert duckhui.mine_index("j", con=paper, top_k=3).fetchall() == expected
    with pytest.raises(duckhui.Error, match="fixed when an index is made"):
        duckhui.mine_index("j", con=paper, top_k=3, utility="1")
    duckhui.drop("j", con=paper)
    assert duckhui.list_stored(con=paper).select("name, kind").fetchall() == [("i", "index")]
