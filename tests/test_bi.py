"""What dashboards, dbt and SQLAlchemy see."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import shop

import duckhui
from duckhui.files.replacing import replacing
from duckhui.store.stream.layout import VIEWS

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parent.parent / "examples"
# .ci/run names a Python with DuckDB 1.4 and nothing else.
PLAIN_PYTHON = os.environ.get("DUCKHUI_PLAIN_PYTHON", sys.executable)
READER = """
import duckdb, sys
con = duckdb.connect(sys.argv[1], read_only=True)
print([sorted(con.execute(f"FROM {sys.argv[2]}{view}").fetchall()) for view in sys.argv[3:]], flush=True)
input()
"""


def everything(con, prefix="weekly.", suffix=""):
    return [sorted(con.execute(f"FROM {prefix}{view}{suffix}").fetchall()) for view in VIEWS]


@pytest.fixture
def dashboard():
    """Opens a file in another process, keeps it open, and returns what the views hold."""
    readers = []

    def read(path, prefix="weekly."):
        command = [PLAIN_PYTHON, "-c", READER, path, prefix, *VIEWS]
        readers.append(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        return readers[-1].stdout.readline().strip()

    yield read
    for reader in readers:
        reader.communicate("\n")


@pytest.fixture
def con(tmp_path):
    with duckhui.connect(str(tmp_path / "shop.duckdb")) as con:
        shop.load(con, shop.THUI_PAPER)
        options = {"slide": 3, "width": 9, "min_utility": 120, "label": "lower(item)"}
        duckhui.create_stream("weekly", "sales", con=con, **options)
        yield con


def sell_more(con):
    shop.insert(con, [(13, "A", 500)])
    duckhui.refresh("weekly", con=con)


def test_plain_duckdb_reads_every_view_and_then_blocks_the_writer(con, tmp_path, dashboard):
    con.close()
    with duckhui.connect(str(tmp_path / "shop.duckdb")) as again:
        sell_more(again)
        expected = everything(again)
    renamed = (tmp_path / "shop.duckdb").rename(tmp_path / "renamed.duckdb")
    assert all(expected)
    assert dashboard(renamed) == repr(expected)
    with pytest.raises(duckhui.StoreError, match=r"locked.*duckhui publish"):
        duckhui.connect(str(renamed))


@pytest.mark.parametrize("name", ["board.duckdb", "weekly.duckdb"])
def test_publishing_replaces_a_file_that_a_dashboard_holds(con, tmp_path, dashboard, name):
    duckhui.publish("weekly", tmp_path / name, con=con)
    assert dashboard(tmp_path / name) == repr(everything(con))
    sell_more(con)
    duckhui.publish("weekly", tmp_path / name, con=con)
    assert dashboard(tmp_path / name, prefix="") == repr(everything(con))
    assert not list(tmp_path.glob(".*"))


def test_publishing_to_parquet(con, tmp_path):
    duckhui.publish("weekly", tmp_path / "board", con=con)
    sell_more(con)
    duckhui.publish("weekly", tmp_path / "board", con=con)
    assert everything(duckdb.connect(), f"'{tmp_path}/board/", ".parquet'") == everything(con)
    assert len(list(tmp_path.glob(".*"))) == 1


def test_publishing_a_folder_without_links(con, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(Path, "symlink_to", refuse)
    duckhui.publish("weekly", tmp_path / "board", con=con)
    sell_more(con)
    duckhui.publish("weekly", tmp_path / "board", con=con)
    assert everything(duckdb.connect(), f"'{tmp_path}/board/", ".parquet'") == everything(con)
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(("name", "hidden"), [("board.duckdb", 0), ("board", 1)])
def test_publishing_clears_up_after_a_killed_one(con, tmp_path, name, hidden):
    con.close()
    dies = f"""
import duckhui, os, pathlib
pathlib.Path.replace = lambda *paths: os._exit(9)
duckhui.publish("weekly", {name!r}, con=duckhui.connect("shop.duckdb"))
"""
    assert subprocess.run([sys.executable, "-c", dies], cwd=tmp_path).returncode == 9
    assert len(list(tmp_path.glob(".*"))) > hidden
    with duckhui.connect(str(tmp_path / "shop.duckdb")) as again:
        duckhui.publish("weekly", tmp_path / name, con=again)
    assert len(list(tmp_path.glob(".*"))) == hidden


def test_a_draft_in_use_is_left_alone(tmp_path):
    with replacing(tmp_path / "out") as slow:
        slow.write_text("slow")
        with replacing(tmp_path / "out") as quick:
            quick.write_text("quick")
    assert (tmp_path / "out").read_text() == "slow"


@pytest.mark.parametrize("name", ["shop.duckdb", "other.duckdb", "notes.db", "folder"])
def test_publishing_overwrites_nothing_of_the_users(con, tmp_path, name):
    duckdb.connect(str(tmp_path / "other.duckdb")).execute("CREATE TABLE mine (a INT)").close()
    (tmp_path / "notes.db").write_text("mine")
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "notes").write_text("mine")
    before = {path: path.stat().st_ino for path in tmp_path.rglob("*")}
    with pytest.raises(duckhui.StoreError, match="something other than a publication"):
        duckhui.publish("weekly", tmp_path / name, con=con)
    assert {path: path.stat().st_ino for path in tmp_path.rglob("*")} == before


def test_dbt(tmp_path, compiled):
    project = shutil.copytree(EXAMPLES / "dbt", tmp_path / "dbt")
    dbt = Path(sys.executable).with_name("dbt")
    done = subprocess.run(
        [dbt, "run", "--no-version-check"], cwd=project, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    with duckdb.connect(str(project / "shop.duckdb")) as con:
        assert con.execute("SELECT itemset, utility FROM best_bundles").fetchall() == [
            (["scone", "tea"], 17)
        ]
