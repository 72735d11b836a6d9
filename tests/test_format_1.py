"""Files that the release of format 1 wrote still read, and keep all they hold when refreshed."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import duckdb
import pytest
import shop
from streaming import rows

import duckhui

pytestmark = pytest.mark.slow

RELEASE = "7331dba"
CHECKOUT = Path(__file__).parents[1]
SINCE = "2024-01-04"
DAILY = {"ts": "ts", "slide": "1 day", "width": "2 days"}
STREAMS = {
    "plain": ("sales", DAILY | {"min_utility": 9, "group_by": "store", "label": "upper(item)"}),
    "counted": (
        "sales",
        {"slide": 2, "width": 4, "min_utility": 9, "algorithm": "thui", "excluding": ["b"]},
    ),
    "summed": ("sums", DAILY | {"top_k": 7, "max_results": 45}),
    "purged": ("recent", DAILY | {"top_k": 2, "utility": "utility::HUGEINT"}),
}
SCRIPT = [
    """
    CREATE TABLE sales AS
    SELECT day AS basket, item, utility, DATE '2024-01-01' + day::INTEGER AS ts, day % 2 AS store
    FROM range(7) AS days(day), LATERAL (VALUES ('a', 8 - day), ('b', 0), ('c', 2 * day - 5)) AS lines(item, utility);
    CREATE VIEW sums AS SELECT basket, item, ts, sum(utility) AS utility FROM sales GROUP BY ALL;
    CREATE TABLE recent AS FROM sales;
    UPDATE recent SET utility = -50 WHERE basket = 4 AND item = 'a';
    """,
    *(
        shop.call("hui_create_stream", name, source, **how)
        for name, (source, how) in STREAMS.items()
    ),
    "FROM hui_create_index('by_item', 'sums', label := 'upper(item)')",
    "FROM hui_create_index('unlabelled', 'sales')",
    # More results than one refresh may mine, and ids in another order than a new stream's.
    "INSERT INTO sales SELECT basket + 7, item.replace('a', 'A'), utility, ts + 7, store FROM sales "
    "WHERE basket < 3",
    *(f"FROM hui_refresh('{name}')" for name in ("plain", "counted", "summed")),
    *(f"FROM hui_refresh('{name}')" for name in ("by_item", "unlabelled")),
    f"DELETE FROM recent WHERE ts < '{SINCE}'",
    f"FROM hui_refresh('purged', since := '{SINCE}')",
]
RUN = """
import sys, duckhui
with duckhui.connect("shop.duckdb") as con:
    for statement in sys.argv[1:]:
        con.execute(statement).fetchall()
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(
        ["git", "-C", CHECKOUT, "archive", RELEASE, "duckhui", "sql"], capture_output=True
    )
    if archive.returncode and "CI" not in os.environ:
        pytest.skip(f"This checkout lacks the commit {RELEASE}.")
    archive.check_returncode()
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "sql").rename(folder / "duckhui" / "sql")
    # The release compiles its search afresh, which is quicker without optimizing.
    environment = os.environ | {
        "PYTHONPATH": str(folder),
        "NUMBA_OPT": "0",
        "NUMBA_BOUNDSCHECK": "0",
    }
    subprocess.run([sys.executable, "-c", RUN, *SCRIPT], cwd=folder, env=environment, check=True)
    return folder / "shop.duckdb"


@pytest.fixture
def path(written, tmp_path):
    return str(shutil.copy(written, tmp_path / "renamed.duckdb"))


@pytest.fixture
def old(path):
    with duckhui.connect(path) as con:
        yield con


def views(con, name):
    """What format 1 has of them."""
    query = f"SELECT COLUMNS(lambda name: name <> 'trend') FROM {name}."
    own = ("itemsets", "latest", "itemset_items", "changes", "windows")
    return [rows(con, query + view) for view in own]


def version(con, name):
    return rows(con, f"SELECT format_version FROM hui_list() WHERE name = '{name}'")[0][0]


def refresh(con, name, **options):
    return duckhui.refresh(name, con=con, **options).fetchall()[0][2:5]


def assert_current(con, name):
    source, options = STREAMS[name]
    expected = shop.call("hui_changes", source, **options | {"max_results": 999})
    stored = f"SELECT * EXCLUDE (itemset_id, name) FROM {name}.changes"
    if version(con, name) == 1:
        expected = f"SELECT * EXCLUDE trend {expected}"
    assert rows(con, stored) == rows(con, expected)


def test_a_read_only_connection_reads_everything(path, tmp_path):
    with duckhui.connect(path, read_only=True) as con:
        assert rows(con, "SELECT format_version FROM hui_list()") == [(1,)] * 6
        assert_current(con, "plain")
        for index, source in (("by_item", "sums"), ("unlabelled", "sales")):
            found = shop.mined(con, "hui_mine_index", index, top_k=5)
            assert found == shop.mined(con, source=source, top_k=5)
        duckhui.publish("plain", tmp_path / "copy.duckdb", con=con)
        with duckdb.connect(tmp_path / "copy.duckdb") as copy:
            assert views(copy, "plain") == views(con, "plain")


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE sales SET utility = -1 WHERE basket = 1 AND item = 'b'",
        "UPDATE sales SET utility = 10 * utility",
        "DELETE FROM sales WHERE basket = 1 AND item = 'b'",
    ],
)
def test_an_index_is_never_stale(old, change):
    old.execute(change)
    with pytest.raises(duckhui.StoreError, match="has changed"):
        duckhui.mine_index("by_item", con=old, top_k=1)
    refresh(old, "by_item")
    found = shop.mined(old, "hui_mine_index", "by_item", top_k=9)
    assert (version(old, "by_item"), found) == (2, shop.mined(old, source="sums", top_k=9))


@pytest.mark.parametrize(("name", "mined"), [("plain", 0), ("counted", 0), ("summed", 9)])
def test_a_refresh_keeps_every_window_and_id(old, name, mined):
    before = views(old, name)
    assert refresh(old, name)[1] == mined
    assert (version(old, name), views(old, name)) == (2, before)
    assert refresh(old, name) == ("unchanged", 0, 0)
    old.execute("INSERT INTO sales VALUES (10, 'c', 40, '2024-01-11', 0)")
    assert refresh(old, name) == ("refreshed", 1, 0)
    assert rows(old, f"SELECT count(trend) FROM {name}.latest_changes") > [(0,)]
    assert_current(old, name)


@pytest.mark.parametrize("name", ["plain", "summed"])
def test_changes_before_the_first_refresh_are_seen(old, name):
    """Format 1 gives a wide 0 and -1 the same digest, and these edits leave the total as it was."""
    old.execute("UPDATE sales SET utility = 1 - utility WHERE basket = 3 AND item <> 'a'")
    refresh(old, name)
    assert_current(old, name)


def test_the_history_of_purged_rows_stays(old):
    before = views(old, "purged")
    first = f"FROM purged.changes WHERE window_start = '{SINCE}' AND status = 'new'"
    assert rows(old, f"SELECT count(previous_utility) {first}") > [(0,)]
    with pytest.raises(duckhui.StoreError, match="oldest rows"):
        refresh(old, "purged")
    assert version(old, "purged") == 1
    refresh(old, "purged", since=SINCE)
    assert (version(old, "purged"), views(old, "purged")) == (2, before)
    with pytest.raises(duckhui.StoreError, match="oldest rows"):
        refresh(old, "purged")


def test_a_frozen_window_whose_rows_remain_can_still_be_counted(old):
    refresh(old, "summed", since=SINCE)
    old.execute("INSERT INTO sales VALUES (4, 'd', 90, '2024-01-05', 0)")
    refresh(old, "summed", since=SINCE)
    assert_current(old, "summed")
