"""Streams equal hui_windows after any change, and keep what is the user's."""

import contextlib
import random
import tempfile
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
import shop
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

import duckhui
from duckhui.store.stream import by_partition
from duckhui.store.stream import refresh as refresh_module

COLUMNS = "basket INTEGER, item VARCHAR, utility DECIMAL(9, 2), ts DATE, store INTEGER"
DAILY = {"ts": "ts", "slide": "1 day", "width": "3 days"}
FIRST_DAY = date(2024, 2, 25)


def day(number):
    return FIRST_DAY + timedelta(days=number)


def rows(con, query):
    return sorted(con.execute(query).fetchall(), key=repr)


def assert_current(con, options, source="sales", where="true"):
    for view, function in (("itemsets", "hui_windows"), ("changes", "hui_changes")):
        stored = rows(con, f"SELECT * EXCLUDE (itemset_id, name) FROM s.{view} WHERE {where}")
        assert stored == rows(con, f"{shop.call(function, source, **options)} WHERE {where}")


class Shop(RuleBasedStateMachine):
    """`history` is the source without its purges: what a stream refreshed with `since` shows."""

    items, utilities = st.sampled_from("abcd"), st.sampled_from([-3, 0, 0.25, 1, 2, 5, 9])
    baskets = st.lists(st.tuples(items, utilities), min_size=1, max_size=4)

    @initialize(
        options=st.sampled_from(
            [
                DAILY | {"min_utility": 6},
                DAILY | {"min_share": 0.4, "min_support": 2, "group_by": "store"},
                DAILY | {"min_utility": 6, "algorithm": "thui"},
                DAILY | {"min_share": 0.3, "algorithm": "thui", "group_by": "store"},
                DAILY | {"top_k": 2, "group_by": "store", "label": "upper(item)"},
                DAILY | {"min_share": 0.4, "algorithm": "two_phase"},
                {"slide": 2, "width": 4, "top_k": 3, "group_by": "store"},
                {"ts": "ts", "slide": 1, "width": 3, "min_utility": 6, "algorithm": "thui"},
            ]
        ),
        first=st.lists(baskets, max_size=6),
    )
    def open_shop(self, options, first):
        # Tiny partitions are not worth a search of their own, so insist.
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr(by_partition, "LEAST_BASKETS", 0)
        self.patch.setattr(by_partition, "FEWEST_PARTS", 1)
        self.folder = tempfile.TemporaryDirectory()
        self.path = str(Path(self.folder.name, "shop.duckdb"))
        self.con, self.options = duckhui.connect(self.path), options
        self.today = self.receipts = 0
        self.purged_before = None
        for table in ("sales", "history"):
            shop.load(self.con, [], COLUMNS, table)
        for basket in first:
            self.append(basket, 1)
        self.con.execute(shop.call("hui_create_stream", "s", "sales", **options)).fetchall()
        self.refreshed_baskets = self.baskets_by_group()
        assert_current(self.con, options)

    def baskets_by_group(self):
        """Each group's (day, receipt), in the stream's order. Groups share windows by time."""
        by_count = isinstance(self.options["slide"], int)
        group = "store" if by_count and "group_by" in self.options else "0"
        time = "min(ts)" if "ts" in self.options else "0"
        baskets = f"SELECT {group}, {time}, basket FROM sales GROUP BY ALL"
        groups = {}
        for key, *basket in sorted(self.con.execute(baskets).fetchall()):
            groups.setdefault(key, []).append(basket)
        return groups

    def has_lost_its_oldest_partition(self):
        slide, today = self.options["slide"], self.baskets_by_group()
        for group, before in self.refreshed_baskets.items():
            now = today.get(group, [])
            if isinstance(slide, int):
                oldest, left = {each for _, each in before[:slide]}, {each for _, each in now}
            else:
                live = [on for on, _ in before if on >= day(self.purged_before or 0)]
                oldest, left = set(live[:1]), {on for on, _ in now}
            if oldest and not oldest & left:
                return True
        return False

    def change(self, statement):
        live = f"ts >= '{day(self.purged_before or 0)}'"
        for table in ("sales", "history"):
            self.con.execute(statement.format(table=table, live=live))

    def sell(self, basket, receipt, on):
        lines = [(receipt, item, utility, day(on), receipt % 2) for item, utility in basket]
        for table in ("sales", "history"):
            shop.insert(self.con, lines, table)

    @rule(basket=baskets, days=st.sampled_from([0, 1, 1, 4]))
    def append(self, basket, days):
        self.today += days
        self.receipts += 1
        self.sell(basket, self.receipts, self.today)

    @rule(basket=baskets, ago=st.integers(0, 6))
    def late_basket(self, basket, ago):
        self.receipts += 1
        self.sell(basket, self.receipts, max(self.today - ago, self.purged_before or 0))

    @rule(basket=baskets)
    def rest_of_a_basket(self, basket):
        if self.purged_before is None and self.receipts:
            self.sell(basket, self.receipts, self.today + 1)

    @rule(item=items, utility=utilities)
    def edit(self, item, utility):
        self.change(f"UPDATE {{table}} SET utility = {utility} WHERE item = '{item}' AND {{live}}")

    @rule(ago=st.integers(0, 3))
    def delete(self, ago):
        self.change(f"DELETE FROM {{table}} WHERE basket = {self.receipts - ago} AND {{live}}")

    @rule()
    def delete_the_oldest(self):
        (oldest,) = rows(self.con, "SELECT min(basket) FROM sales")[0]
        self.change(f"DELETE FROM {{table}} WHERE basket = {oldest or 0} AND {{live}}")

    @rule(ago=st.integers(2, 5))
    def purge(self, ago):
        if "day" in str(self.options["slide"]) and self.today - ago > (self.purged_before or 0):
            self.refresh()
            self.purged_before = self.today - ago
            old = f"SELECT basket FROM sales WHERE ts < '{day(self.purged_before)}'"
            # A basket that straddles the purge leaves the test, so that `history` stays exact.
            self.con.execute(
                "UPDATE history SET ts = (SELECT min(ts) FROM history h WHERE h.basket = history.basket)"
            )
            self.con.execute(f"DELETE FROM sales WHERE basket IN ({old})")

    @rule()
    def reopen(self):
        self.con.close()
        self.con = duckhui.connect(self.path)

    @rule()
    def refresh(self):
        since = self.purged_before and day(self.purged_before)
        frozen = f"FROM s.itemsets WHERE window_start < '{since}'" if since else "SELECT 1"
        before, everything = rows(self.con, frozen), rows(self.con, "FROM s.itemsets")
        is_refused = self.has_lost_its_oldest_partition()
        if is_refused:
            with pytest.raises(duckhui.StoreError, match="rebuild := true"):
                duckhui.refresh("s", con=self.con, since=since)
            assert rows(self.con, "FROM s.itemsets") == everything
        duckhui.refresh("s", con=self.con, since=since, rebuild=is_refused)
        self.refreshed_baskets = self.baskets_by_group()
        assert rows(self.con, frozen) == before
        if since:
            # The first live window compares with a frozen one, whose rows are gone.
            assert_current(self.con, self.options, "history", f"window_start > '{since}'")
        else:
            assert_current(self.con, self.options)
        wrong_sums = """
            FROM s.itemsets JOIN (
                SELECT COLUMNS('store|window_start|itemset_id'), sum(utility) AS members
                FROM s.itemset_items GROUP BY ALL
            ) USING ({}) WHERE members <> utility
        """.format("store, " * ("group_by" in self.options) + "window_start, itemset_id")
        assert rows(self.con, wrong_sums) == []

    def teardown(self):
        if hasattr(self, "con"):
            with contextlib.closing(self.con), self.folder, contextlib.ExitStack() as stack:
                stack.callback(self.patch.undo)
                self.refresh()


TestShop = Shop.TestCase
TestShop.settings = settings(max_examples=settings().max_examples // 6, stateful_step_count=14)


@pytest.mark.parametrize(
    ("type_", "zone", "slide", "width"),
    [
        ("TIMESTAMP", "UTC", "1 day", "2 days"),
        ("TIMESTAMPTZ", "Asia/Kolkata", "2 days", "4 days"),
        ("TIMESTAMP_NS", "UTC", "12 hours", "24 hours"),
    ],
)
@pytest.mark.slow
def test_baskets_whose_lines_are_days_apart(con, type_, zone, slide, width):
    """Any line may be the one that dates its basket, on either side of 1970."""
    rng = random.Random(type_)

    def time(near):
        return str(datetime(1969, 12, 26) + timedelta(hours=24 * near + rng.randint(-30, 50)))

    def line():
        basket = rng.randrange(12)
        return basket, rng.choice("abc"), rng.randint(1, 9), time(basket)

    con.execute(f"SET TimeZone = '{zone}'")
    lines = [(-1, "a", 1, time(-3)), *(line() for _ in range(20))]
    shop.load(con, lines, f"basket INTEGER, item VARCHAR, utility INTEGER, ts {type_}")
    options = {"ts": "ts", "slide": slide, "width": width, "min_utility": 8, "nulls": "skip"}
    duckhui.create_stream("s", "sales", con=con, **options)
    for step in range(16):
        first = f"ts = (SELECT min(ts) FROM sales WHERE basket = {rng.randrange(12)})"
        if step == 12:
            shop.insert(con, [(*line()[:3], None), (99, "a", 9, None)])
        elif step == 14:
            con.execute("DELETE FROM sales WHERE ts IS NULL")
        elif step % 3 == 0:
            shop.insert(con, [line()])
        elif step % 3 == 1:
            con.execute(f"DELETE FROM sales WHERE {first}")
        else:
            con.execute(f"UPDATE sales SET ts = '{time(rng.randrange(12))}' WHERE {first}")
        refresh(con)
        stored = rows(con, "SELECT COLUMNS(* EXCLUDE (itemset_id, name))::TEXT FROM s.itemsets")
        expected = f"SELECT COLUMNS(*)::TEXT {shop.call('hui_windows', 'sales', **options)}"
        assert stored == rows(con, expected)


@pytest.mark.parametrize(
    ("most_local_itemsets", "wanted"),
    [(10_000, {"min_share": 0.03}), (1, {"min_share": 0.03}), (10_000, {"top_k": 12})],
)
def test_large_partitions_are_searched_one_at_a_time(con, monkeypatch, most_local_itemsets, wanted):
    monkeypatch.setattr(by_partition, "MOST_LOCAL_ITEMSETS", most_local_itemsets)
    if "top_k" in wanted:
        monkeypatch.setattr(by_partition, "LEAST_BASKETS", 0)
    shape = {"baskets": 12_000, "basket_length": 4, "items": 40, "patterns": 30}
    duckhui.generate("year", **shape, start=str(day(0)), days=6, con=con)
    con.execute(f"CREATE TABLE sales AS FROM year WHERE ts < '{day(4)}'")
    options = DAILY | wanted | {"min_length": 2}
    duckhui.create_stream("s", "sales", con=con, **options)
    for change in (
        f"INSERT INTO sales FROM year WHERE ts::DATE = '{day(4)}'",
        # A boom, which lifts itemsets that led no earlier partition.
        "INSERT INTO sales SELECT * REPLACE (utility * (1 + 9 * (item < 9)::INT) AS utility) "
        f"FROM year WHERE ts::DATE = '{day(5)}'",
        f"UPDATE sales SET utility = -utility WHERE item = 3 AND ts::DATE = '{day(3)}'",
    ):
        con.execute(change)
        refresh(con)
        assert_current(con, options)
        assert rows(con, "SELECT count(*) > 0 FROM s._leaders") == [(most_local_itemsets > 1,)]
        assert rows(con, "SELECT count(*) > 5 FROM s.latest") == [(True,)]


@pytest.mark.parametrize(
    ("last_day", "is_searched_whole"),
    [({"a": 10, "b": 9}, False), ({"a": 10, "b": 9, "c": 25}, True), ({"a": 10, "b": -9}, True)],
    ids=["steady", "tie", "slump"],
)
def test_top_k_tries_the_last_windows_threshold(con, monkeypatch, last_day, is_searched_whole):
    def sell(on, sold):
        lines = [(10 * on + n, *line, day(on), 1) for n, line in enumerate(sold.items())]
        shop.insert(
            con, [(basket, item, 10 * units, *rest) for basket, item, units, *rest in lines]
        )

    shop.load(con, [], COLUMNS)
    for on in range(3):
        sell(on, {"a": 10, "b": 9, "c": 1})
    options = DAILY | {"top_k": 2}
    duckhui.create_stream("s", "sales", con=con, **options)
    sell(3, last_day)
    searched, afresh = [], refresh_module.mine_afresh
    monkeypatch.setattr(by_partition, "LEAST_BASKETS", 0)
    monkeypatch.setattr(refresh_module, "mine_afresh", lambda it: searched.append(1) or afresh(it))
    refresh(con)
    assert_current(con, options)
    assert bool(searched) == is_searched_whole


@pytest.fixture
def stream(con):
    lines = [(n, item, u, day(n), 1) for n in range(6) for item, u in (("a", n + 1), ("b", 2))]
    shop.load(con, lines, COLUMNS)
    duckhui.create_stream("s", "sales", con=con, top_k=2, **DAILY)
    return con


def refresh(con, **options):
    query = "CALL" + shop.call("hui_refresh", "s", **options).removeprefix("FROM")
    return con.execute(query).fetchall()[0][2:5]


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
