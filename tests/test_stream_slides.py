"""After any change to its source, a refreshed stream equals mining afresh."""

import contextlib
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest
import shop
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from streaming import COLUMNS, DAILY, assert_current, day, refresh, rows

import duckhui
from duckhui.store.stream import by_partition
from duckhui.store.stream import refresh as refresh_module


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
                DAILY | {"min_share": 0.2, "measure": "average"},
                DAILY | {"top_k": 2, "measure": "support"},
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
