"""Streams and indexes under unusual settings, names and catalogs."""

from importlib import resources

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shop
from streaming import DAILY, assert_current, refresh, rows

import duckhui

pytestmark = pytest.mark.slow

OPTIONS = DAILY | {"top_k": 2}
LINES = [(n, item, n + 1, f"2024-01-0{n + 1} 01:00:00", n % 2) for n in range(5) for item in "ab"]
LATE = "INSERT INTO sales VALUES (9, 'c', 50, '2024-01-04 02:00:00', 1)"


def load(con, ts_type="TIMESTAMP", table="sales", group="store"):
    columns = f'basket INTEGER, item VARCHAR, utility DOUBLE, ts {ts_type}, "{group}" INTEGER'
    shop.load(con, LINES, columns, table)


def assert_both_follow(con, change=LATE, source="sales", **options):
    options = OPTIONS | options
    duckhui.create_stream("s", source, con=con, **options)
    duckhui.create_index("i", source, con=con)
    con.execute(change)
    assert refresh(con)[0] == "refreshed"
    assert_current(con, options, source)
    duckhui.refresh("i", con=con)
    assert shop.mined(con, "hui_mine_index", "i", top_k=5) == shop.mined(
        con, source=source, top_k=5
    )


@pytest.mark.parametrize(
    "setting",
    [
        "SET Calendar = 'buddhist'",
        "SET GLOBAL Calendar = 'buddhist'",
        "SET GLOBAL disable_timestamptz_casts = true",
        "SET GLOBAL preserve_identifier_case = false; SET arrow_output_list_view = true",
        "SET default_collation = 'nocase'",
        "SET GLOBAL TimeZone = 'Asia/Tokyo'; SET lock_configuration = true",
        "SET lock_configuration = true",
    ],
)
def test_zoned_times_under_a_setting(con, setting):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    load(con, "TIMESTAMPTZ")
    con.execute(setting)
    assert_both_follow(con, "UPDATE sales SET utility = 50 WHERE basket = 3", label="upper(item)")
    con.execute("DELETE FROM sales WHERE basket = 0")
    assert refresh(con, since="2024-01-02") == ("unchanged", 0, 0)
    starts = "SELECT (epoch(window_start) - epoch(TIMESTAMP '2024-01-01')) / 3600 FROM s.windows"
    assert sorted(rows(con, starts)) == [(-9,), (15,), (39,)]
    age = "SELECT max(abs(epoch(now()) - epoch(refreshed_at))) < 600 FROM hui_list()"
    assert rows(con, age) == [(True,)]


def test_nanosecond_zoned_times(con, tmp_path):
    load(con, "TIMESTAMP_NS", "naive")
    table = con.sql("FROM naive").to_arrow_table()
    zoned = table.set_column(3, "ts", table["ts"].cast(pa.timestamp("ns", "UTC")))
    pq.write_table(zoned, tmp_path / "sales.parquet")
    con.execute(f"CREATE TABLE sales AS FROM '{tmp_path / 'sales.parquet'}'")
    assert_both_follow(con, "UPDATE sales SET utility = 50 WHERE basket = 3")


def test_locked_settings_that_a_cursor_does_not_inherit(con, tmp_path):
    load(con)
    con.execute(f"SET TimeZone = 'Asia/Tokyo'; SET file_search_path = '{tmp_path}'")
    con.execute("SET lock_configuration = true")
    assert_both_follow(con)


def test_a_lock_in_another_zone_stops_only_a_stream_that_needs_its_own(con):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    load(con)
    load(con, "TIMESTAMPTZ", "zoned")
    con.execute("CREATE VIEW days AS SELECT * REPLACE (ts::DATE AS ts) FROM zoned")
    duckhui.create_stream("s", "sales", con=con, **OPTIONS)
    duckhui.create_stream("t", "days", con=con, **OPTIONS)
    con.execute("SET GLOBAL TimeZone = 'UTC'; SET TimeZone = 'UTC'; SET lock_configuration = true")
    assert refresh(con) == ("unchanged", 0, 0)
    with pytest.raises(duckhui.StoreError, match="SET GLOBAL TimeZone = 'Asia/Tokyo'"):
        duckhui.refresh("t", con=con)


@pytest.mark.parametrize("later", ['"the ""b"", shop"', "other.main"])
def test_a_table_in_a_later_schema_of_the_search_path(con, later):
    con.execute(f"ATTACH ':memory:' AS other; CREATE SCHEMA IF NOT EXISTS {later}")
    load(con, table=f"{later}.sales")
    con.execute(f"CREATE SCHEMA a; CREATE SCHEMA spare; SET search_path = 'a,spare,{later}'")
    assert_both_follow(con)
    con.execute("DROP SCHEMA spare")
    assert refresh(con) == ("unchanged", 0, 0)


@pytest.mark.parametrize("name", ["units", "slot", "scope", "window_slot", "items", "group_1"])
def test_a_group_named_like_an_internal_column(con, name):
    load(con, group=name)
    assert_both_follow(con, group_by=name)


def load_extension(con, name):
    """From its PyPI package, which is built for one release of DuckDB."""
    files = resources.files(pytest.importorskip(f"duckdb_extension_{name}"))
    path = files / "extensions" / f"v{duckdb.__version__}" / f"{name}.duckdb_extension"
    if not path.is_file():
        pytest.skip(f"The extension {name} is for another DuckDB.")
    con.execute(f"LOAD '{path}'")


def test_a_table_in_sqlite(con, tmp_path):
    load_extension(con, "sqlite_scanner")
    con.execute(f"ATTACH '{tmp_path / 'till.sqlite'}' AS till (TYPE sqlite)")
    load(con, table="till.sales")
    late = LATE.replace("sales", "till.sales")
    assert_both_follow(con, late, "till.sales", ts="ts::DATE", label="upper(item)")


def test_in_a_ducklake(con, tmp_path):
    load_extension(con, "ducklake")
    con.execute(f"ATTACH 'ducklake:{tmp_path / 'lake'}' AS lake (DATA_INLINING_ROW_LIMIT 0)")
    con.execute("USE lake")
    load(con)
    assert_both_follow(con)
    assert refresh(con) == ("unchanged", 0, 0)
