"""A refresh is one transaction, whatever happens to the process, the disk or another refresh."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import duckhui

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits"),
    pytest.mark.usefixtures("compiled"),
]

REFRESH = """
import duckhui, sys
con = duckhui.connect(sys.argv[1])
duckhui.mine("(SELECT 1 basket, 1 item, 1 utility)", top_k=1)
exec(sys.argv[2])
print("ready", flush=True)
try:
    for name in ("stream", "idx"):
        duckhui.refresh(name, con=con)
except KeyboardInterrupt:
    con.execute("FROM stream.itemsets").fetchall()
con.close()
"""
TABLES = {
    "stream": [f"stream.{view}" for view in ("itemsets", "changes", "itemset_items", "windows")],
    "idx": ["idx.items", "(SELECT basket, list_sort(items), worth FROM idx.transactions)"],
}


def state(con, name):
    digests = (f"SELECT count(*), sum(hash(t)) FROM {table} AS t" for table in TABLES[name])
    return [con.execute(query).fetchall() for query in digests]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A file whose stream and index are behind their source, and their states before and after."""
    folder = tmp_path_factory.mktemp("shop")
    behind, ahead = folder / "behind.duckdb", folder / "ahead.duckdb"
    with duckhui.connect(str(behind)) as con:
        duckhui.generate("year", baskets=20_000, start="2024-01-01", days=20, con=con)
        con.execute("CREATE TABLE sales AS FROM year WHERE ts < '2024-01-08'")
        options = {"ts": "ts", "slide": "1 day", "width": "3 days", "top_k": 300}
        duckhui.create_stream("stream", "sales", con=con, **options)
        duckhui.create_index("idx", "sales", con=con)
        con.execute("INSERT INTO sales FROM year WHERE ts >= '2024-01-08'")
        old = {name: state(con, name) for name in TABLES}
    shutil.copy(behind, ahead)
    with duckhui.connect(str(ahead)) as con:
        started = time.perf_counter()
        for name in TABLES:
            duckhui.refresh(name, con=con)
        return (
            behind,
            old,
            {name: state(con, name) for name in TABLES},
            time.perf_counter() - started,
        )


def start_refresh(shop, tmp_path, setup=""):
    path = shutil.copy(shop[0], tmp_path / "shop.duckdb")
    process = subprocess.Popen(
        [sys.executable, "-c", REFRESH, path, setup],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert process.stdout.readline() == "ready\n"
    return path, process


def assert_old_or_new_and_mendable(shop, path):
    _, old, new, _ = shop
    with duckhui.connect(str(path)) as con:
        for name in TABLES:
            assert state(con, name) in (old[name], new[name])
            duckhui.refresh(name, con=con)
            assert state(con, name) == new[name] != old[name]


@pytest.mark.parametrize("seed", range(8))
def test_signal_at_a_random_moment(shop, tmp_path, seed):
    path, process = start_refresh(shop, tmp_path)
    time.sleep(random.Random(seed).uniform(0.02, shop[3]))
    process.send_signal(signal.SIGINT if seed % 4 == 3 else signal.SIGKILL)
    process.communicate(timeout=60)
    assert_old_or_new_and_mendable(shop, path)


def test_full_disk(shop, tmp_path):
    no_file_may_grow = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
    )
    path, process = start_refresh(shop, tmp_path, no_file_may_grow)
    assert "File too large" in process.communicate(timeout=60)[1]
    assert_old_or_new_and_mendable(shop, path)


@pytest.mark.parametrize("name", TABLES)
def test_two_refreshes_at_once(shop, tmp_path, name):
    path = shutil.copy(shop[0], tmp_path / "shop.duckdb")

    def refresh(cursor):
        try:
            return duckhui.refresh(name, con=cursor).select("action").fetchall()[0][0]
        except duckhui.StoreError as error:
            assert "try again" in str(error)
            return "refused"

    with duckhui.connect(str(path)) as con, ThreadPoolExecutor(3) as pool:
        assert list(pool.map(refresh, [con.cursor() for _ in range(3)])).count("refreshed") == 1
        assert state(con, name) == shop[2][name]
