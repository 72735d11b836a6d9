"""Streams and indexes compare keys by their collation, also when a new spelling arrives."""

import pytest
import shop
from streaming import assert_current, day, refresh, rows

import duckhui

pytestmark = pytest.mark.slow

BY_DAY = {"ts": "ts", "slide": "1 day", "width": "1 day", "top_k": 3, "group_by": "store"}
BY_COUNT = {"slide": 1, "width": 1, "min_utility": 1, "group_by": "store", "algorithm": "thui"}
LINES = [
    ("a1", "bun", 5, day(0), "north"),
    ("a1", "tea", 3, day(0), "north"),
    ("b2", "bun", 2, day(1), "north"),
    ("B2", "tea", 1, day(1), "north"),
]
# Each of these spellings comes before the stored one, and 'Tea' before 'bun'.
RESPELLED = [("A1", "Tea", 1, day(0), "North"), ("c3", "Tea", 7, day(2), "North")]


@pytest.fixture(params=["column", "default"])
def sales(request, con):
    text = "VARCHAR COLLATE nocase"
    if request.param == "default":
        con.execute("SET default_collation = 'nocase'")
        text = "VARCHAR"
    shop.load(con, LINES, f"basket {text}, item {text}, utility INTEGER, ts DATE, store {text}")
    return con


def test_an_index(sales):
    duckhui.create_index("i", "sales", con=sales)
    assert shop.earnings(sales, function="hui_mine_index", source="i", top_k=1) == {"buntea": 11}
    sales.execute("UPDATE sales SET item = 'Tea' WHERE basket = 'a1' AND item = 'tea'")
    with pytest.raises(duckhui.StoreError, match="has changed"):
        duckhui.mine_index("i", con=sales, top_k=1)
    duckhui.refresh("i", con=sales)
    assert shop.mined(sales, "hui_mine_index", "i", top_k=9) == shop.mined(sales, top_k=9)


@pytest.mark.parametrize("options", [BY_DAY, BY_COUNT])
def test_a_stream_keeps_its_ids(sales, options):
    duckhui.create_stream("s", "sales", con=sales, **options)
    assert_current(sales, options)
    ids = "SELECT DISTINCT itemset_id, lower(item) FROM s.itemset_items"
    before = rows(sales, ids)
    shop.insert(sales, RESPELLED)
    refresh(sales)
    assert_current(sales, options)
    assert rows(sales, ids) == before


def test_the_history_behind_since_takes_the_new_spelling(sales):
    duckhui.create_stream("s", "sales", con=sales, **BY_DAY)
    sales.execute(f"DELETE FROM sales WHERE ts = '{day(0)}'")
    shop.insert(sales, RESPELLED[1:])
    refresh(sales, since=day(1))
    changes = (
        f"SELECT store, status, previous_utility FROM s.changes WHERE window_start = '{day(1)}'"
    )
    assert rows(sales, changes) == [("North", "falling", earlier) for earlier in (3, 5, 8)]
    members = f"SELECT DISTINCT item, utility FROM s.itemset_items WHERE window_start = '{day(0)}'"
    assert rows(sales, members) == [("Tea", 3), ("bun", 5)]
