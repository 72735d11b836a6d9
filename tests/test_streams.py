"""A stream's life: its views, purges, sources, names and failures."""

from datetime import date

import duckdb
import pytest
import shop
from streaming import COLUMNS, DAILY, assert_current, day, refresh, rows

import duckhui


@pytest.fixture
def stream(con):
    lines = [(n, item, u, day(n), 1) for n in range(6) for item, u in (("a", n + 1), ("b", 2))]
    shop.load(con, lines, COLUMNS)
    duckhui.create_stream("s", "sales", con=con, top_k=2, **DAILY)
    return con


def test_a_refresh_mines_only_what_changed(stream):
    assert refresh(stream) == ("unchanged", 0, 0)
    shop.insert(stream, [(9, "c", 50, day(6), 1)])
    assert refresh(stream) == ("refreshed", 1, 0)
    stream.execute("UPDATE sales SET utility = 7 WHERE basket = 1 AND item = 'b'")
    assert refresh(stream) == ("refreshed", 2, 0)
    stream.execute("DELETE FROM sales WHERE basket = 9")
    assert refresh(stream) == ("refreshed", 0, 1)
    assert refresh(stream, rebuild=True) == ("refreshed", 4, 0)


def test_the_views(stream):
    assert rows(stream, "SELECT window_start, name, utility, itemset_id FROM s.latest") == [
        (day(3), "a + b", 21, 2),
        (day(3), "a", 15, 1),
    ]
    items = f"SELECT item, utility FROM s.itemset_items WHERE itemset_id = 2 AND window_start = '{day(3)}'"
    assert rows(stream, items) == [("a", 15), ("b", 6)]
    assert stream.execute("FROM s.windows ORDER BY 1").fetchall()[0] == (
        day(0),
        day(3),
        3,
        12,
        True,
    )
    comment = "SELECT comment FROM duckdb_columns() WHERE table_name = 'latest' AND column_name = 'utility'"
    assert "Do not sum" in rows(stream, comment)[0][0]
    assert stream.sql("SELECT name, kind, source, format_version FROM hui_list()").fetchall() == [
        ("s", "stream", "sales", 2)
    ]


def test_the_latest_changes_are_of_a_complete_window(con):
    lines = [(1, "a", 9, day(1), 1), (2, "a", 20, day(8), 1), (3, "b", 30, day(9), 1)]
    shop.load(con, [*lines, (4, "b", 1, day(15), 1)], COLUMNS)
    duckhui.create_stream("s", "sales", con=con, top_k=1, ts="ts", slide="1 week", width="1 week")
    assert rows(con, "SELECT window_start, name, status, trend FROM s.latest_changes") == [
        (day(8), "a", "dropped", "rising"),
        (day(8), "b", "new", "rising"),
    ]


@pytest.mark.parametrize("type_", ["DOUBLE", "DECIMAL(38, 36)"])
def test_exactly_five_percent_is_steady(con, type_):
    before, after = ["1", "1", "1", "-1"], ["1.05", "1.0500001", "0.95", "-1.06"]
    lines = [(n, i, u) for n, own in enumerate([before, after]) for i, u in enumerate(own)]
    shop.load(con, [*lines, (1, 9, "9")], f"basket INT, item INT, utility {type_}")
    con.execute("INSERT INTO sales SELECT 1, item + 10, 2 FROM sales WHERE basket = 0")
    options = {"slide": 1, "width": 1, "top_k": 4, "max_length": 1}
    duckhui.create_stream("s", "sales", con=con, **options)
    assert rows(con, "SELECT name, trend FROM s.changes WHERE status = 'dropped'") == [
        ("0", "steady"),
        ("1", "rising"),
        ("2", "steady"),
        ("3", "falling"),
    ]
    assert_current(con, options)


@pytest.mark.parametrize("is_taken", [False, True])
def test_an_older_stream_gets_the_new_views(stream, tmp_path, is_taken):
    changes, latest = rows(stream, "FROM s.changes"), rows(stream, "FROM s.latest_changes")
    stream.execute("DROP VIEW s.latest_changes; CREATE OR REPLACE VIEW s.changes AS SELECT 1")
    if is_taken:
        stream.execute("CREATE VIEW s.latest_changes AS SELECT 'mine'")
    duckhui.publish("s", tmp_path / "board", con=stream)
    assert not (tmp_path / "board" / "latest_changes.parquet").exists()
    assert refresh(stream) == ("unchanged", 0, 0)
    assert rows(stream, "FROM s.changes") == changes
    assert rows(stream, "FROM s.latest_changes") == ([("mine",)] if is_taken else latest)


def test_a_group_may_be_named_trend(stream):
    options = DAILY | {"top_k": 1, "group_by": "trend"}
    stream.execute("CALL hui_drop('s'); ALTER TABLE sales RENAME store TO trend")
    duckhui.create_stream("s", "sales", con=stream, **options)
    assert_current(stream, options)
    assert rows(stream, "SELECT trend, utility_trend FROM s.latest_changes") == [(1, "rising")]


def test_a_purge_never_erases_history_by_default(stream):
    before = rows(stream, "FROM s.changes")
    stream.execute(f"DELETE FROM sales WHERE ts < '{day(2)}'")
    with pytest.raises(duckdb.Error, match=r"since := .*rebuild := true"):
        refresh(stream)
    assert refresh(stream, since=day(2)) == ("unchanged", 0, 0)
    assert rows(stream, "FROM s.changes") == before
    shop.insert(stream, [(9, "c", 50, day(2), 1)])
    assert refresh(stream, since=day(2)) == ("refreshed", 1, 0)
    changes = (
        f"SELECT name, status, previous_utility FROM s.changes WHERE window_start = '{day(2)}'"
    )
    assert rows(stream, changes) == [
        ("a + b", "rising", 15),
        ("a", "dropped", 9),
        ("c", "new", None),
    ]
    refresh(stream, rebuild=True)
    assert_current(stream, DAILY | {"top_k": 2})


def test_a_purge_of_counted_baskets_is_noticed(con):
    shop.load(con, shop.THUI_PAPER)
    duckhui.create_stream("s", "sales", con=con, slide=3, width=9, min_utility=120)
    con.execute("DELETE FROM sales WHERE basket <= 3")
    with pytest.raises(duckhui.StoreError, match="rebuild := true"):
        duckhui.refresh("s", con=con)
    with pytest.raises(duckhui.StoreError, match="since needs windows by time"):
        duckhui.refresh("s", con=con, since="2024-01-01")


def test_thui_keeps_the_state_of_the_newest_windows_only(con):
    shop.load(con, shop.THUI_PAPER)
    duckhui.create_stream("s", "sales", con=con, slide=3, width=3, min_utility=40, algorithm="thui")
    assert rows(con, "SELECT count(DISTINCT digest) FROM s._counts") == [(2,)]
    assert rows(con, "SELECT twu FROM s._filter") == [(42,), (83,)]


def test_labels_follow_the_source(con):
    shop.load(con, [(1, "a", 1, day(0), 1), (2, "b", 1, day(9), 1)], COLUMNS)
    duckhui.create_stream("s", "sales", con=con, top_k=1, label="item || store", **DAILY)
    shop.insert(con, [(3, "a", 0, day(9), 2), (3, "a", 0, day(9), 2)])
    refresh(con)
    assert rows(con, "SELECT DISTINCT name FROM s.itemsets") == [("a2",), ("b1",)]


def test_the_stream_keeps_its_own_time_zone(con):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    shop.load(
        con,
        [(1, "a", 1, "2024-01-01 20:00:00+00")],
        "basket INT, item TEXT, utility INT, at_ TIMESTAMPTZ",
    )
    duckhui.create_stream(
        "s", "sales", con=con, ts="at_::DATE", slide="1 day", width="1 day", top_k=1
    )
    con.execute("SET TimeZone = 'America/New_York'")
    shop.insert(con, [(2, "a", 1, "2024-01-02 20:00:00+00")])
    refresh(con)
    assert rows(con, "SELECT window_start FROM s.itemsets") == [
        (date(2024, 1, 2),),
        (date(2024, 1, 3),),
    ]
    assert rows(con, "SELECT current_setting('TimeZone')") == [("America/New_York",)]


def test_a_file_source_is_found_from_any_folder(stream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stream.execute("COPY sales TO 'sales.csv'")
    duckhui.create_stream("from file", "sales.csv", con=stream, top_k=2, **DAILY)
    monkeypatch.chdir("/")
    assert duckhui.refresh("from file", con=stream).select("action").fetchall() == [("unchanged",)]


@pytest.mark.parametrize(
    "setup",
    [
        "CREATE TEMP TABLE other AS FROM sales",
        "BEGIN; CREATE TABLE other AS FROM sales",
        "CREATE TABLE other AS FROM sales; BEGIN; DELETE FROM other WHERE basket = 1",
        "CREATE TABLE other AS FROM sales; CREATE TEMP TABLE other AS FROM sales LIMIT 3",
    ],
)
def test_rows_that_a_refresh_could_not_see_are_refused(stream, setup):
    stream.execute(setup)
    with pytest.raises(duckhui.StoreError, match="committed rows of permanent tables"):
        duckhui.create_stream("t", "other", con=stream, top_k=1, **DAILY)
    assert duckhui.list_stored(con=stream.cursor()).select("name").fetchall() == [("s",)]


def test_frames_and_uncommitted_rows_are_refused(stream):
    frame = stream.sql("FROM sales").to_arrow_table()
    with pytest.raises(duckhui.StoreError, match="committed rows"):
        duckhui.create_stream("t", frame, con=stream, top_k=1, **DAILY)
    stream.execute("BEGIN; DELETE FROM sales WHERE basket = 3")
    with pytest.raises(duckdb.Error, match="commit first"):
        refresh(stream)


def test_a_source_in_another_schema(stream):
    stream.execute("CREATE SCHEMA shop; CREATE TABLE shop.sales AS FROM sales LIMIT 1; USE shop")
    duckhui.create_stream("t", "sales", con=stream, top_k=1, **DAILY)
    assert rows(stream, "SELECT name FROM t.itemsets") == [("a",)]
    with pytest.raises(duckdb.Error, match="sees other rows"):
        refresh(stream)


@pytest.mark.parametrize("name", ["s", "S", "main", "memory"])
def test_a_name_in_use_is_an_error(stream, name):
    with pytest.raises(duckhui.StoreError, match="is in use"):
        duckhui.create_stream(name, "sales", con=stream, top_k=1, **DAILY)


def test_drop_removes_only_what_duckhui_made(stream):
    duckhui.create_stream("t", "sales", con=stream, top_k=1, **DAILY)
    stream.execute(
        "CREATE TABLE s.notes AS SELECT 'mine' AS note; CALL hui_drop('s'); CALL hui_drop('t')"
    )
    stream.fetchall()
    assert rows(stream, "SELECT schema, name FROM (SHOW ALL TABLES)") == [
        ("main", "sales"),
        ("s", "notes"),
    ]
    assert rows(stream, "FROM duckdb_schemas() WHERE schema_name = 't'") == []
    with pytest.raises(duckhui.StoreError, match="no stream or index named 'main'"):
        duckhui.drop("main", con=stream)


def test_a_newer_format_is_refused(stream):
    stream.execute("UPDATE s._hui_meta SET format_version = 3")
    for call in (duckhui.refresh, duckhui.drop):
        with pytest.raises(duckhui.StoreError, match=r"format 3.*upgrade duckhui"):
            call("s", con=stream)


def test_a_changed_type_needs_a_rebuild(stream):
    stream.execute("ALTER TABLE sales ALTER utility TYPE DOUBLE")
    with pytest.raises(duckdb.Error, match=r"utility was DECIMAL\(9,2\) and is now DOUBLE"):
        refresh(stream)
    refresh(stream, rebuild=True)
    assert_current(stream, DAILY | {"top_k": 2})


def test_a_failed_search_changes_nothing(stream):
    duckhui.create_stream("t", "sales", con=stream, min_utility=1, max_results=50, **DAILY)
    before = rows(stream, "FROM t.itemsets"), rows(stream, "FROM t.windows")
    shop.insert(stream, [(9, item, 1, day(6), 1) for item in "cdefghijk"])
    with pytest.raises(duckhui.LimitError):
        duckhui.refresh("t", con=stream)
    assert (rows(stream, "FROM t.itemsets"), rows(stream, "FROM t.windows")) == before


def test_many_itemsets_of_a_large_catalogue(con):
    con.execute("""
        CREATE TABLE sales AS SELECT i // 10 AS basket, md5((hash(i) % 100000)::TEXT) AS item,
            i % 7 + 1 AS utility FROM range(200000) t(i)
    """)
    con.execute("SET memory_limit = '1GB'")
    options = {"con": con, "label": "item"}
    duckhui.create_stream("s", "sales", slide=1000, width=2000, top_k=1000, **options)
    assert rows(con, "SELECT count(name) FROM s.itemsets") == [(19_000,)]
    assert len(duckhui.score("sales", "s.itemsets", **options).fetchall()) == 19_000
