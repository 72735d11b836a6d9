"""Registering in an open transaction or for JupySQL, and mining when Numba's cache is of no use."""

import errno
import re
from pathlib import Path

import duckdb
import duckdb_engine
import numba
import pytest
import shop
import sqlalchemy
from numba.core import caching

import duckhui
from duckhui.mining import jit

TEA = [(["TEA"], 5, 1, 1.0)]


@pytest.fixture
def busy(tmp_path):
    """A connection whose transaction has a row, and has looked at DuckDB's functions."""
    with duckdb.connect(str(tmp_path / "shop.duckdb")) as con:
        shop.load(con, [])
        con.execute("BEGIN; INSERT INTO sales VALUES (1, upper('tea'), 5)")
        yield con


@pytest.mark.parametrize("another_was_first", [False, True])
def test_register_in_a_transaction_keeps_its_rows(busy, another_was_first):
    if another_was_first:
        duckhui.register(busy.cursor())
    mine = "FROM hui_mine('sales', top_k := 1)"
    assert duckhui.register(busy).execute(mine).fetchall() == TEA
    assert busy.cursor().execute("FROM sales").fetchall() == []
    busy.commit()
    for con in (busy, duckhui.register(busy.cursor())):
        assert con.execute(mine).fetchall() == TEA
    busy.execute("CALL hui_create_index('i', 'sales')").fetchall()
    assert duckhui.mine_index("i", con=busy, top_k=1).fetchall() == TEA


@pytest.mark.parametrize(("end", "rows"), [("COMMIT", TEA), ("ROLLBACK", [])])
def test_mine_in_a_transaction_leaves_it_open(busy, end, rows):
    assert duckhui.mine("sales", con=busy, top_k=1).fetchall() == TEA
    busy.execute(end)
    assert duckhui.mine("sales", con=busy, top_k=1).fetchall() == rows
    assert duckhui.register(busy).sql("FROM hui_mine('sales', top_k := 1)").fetchall() == rows


def test_the_manuals_engine_for_jupysql(con):
    manual = (Path(__file__).parents[1] / "docs" / "streams.md").read_text("utf-8")
    (line,) = re.findall("^engine = .*", manual, re.M)
    names = {"sqlalchemy": sqlalchemy, "duckdb_engine": duckdb_engine, "con": con}
    exec(line, names)
    shop.load(con, [(1, "TEA", 5)])
    with names["engine"].connect() as cell:
        assert cell.exec_driver_sql("FROM hui_mine('sales', top_k := 1)").all() == TEA


@pytest.fixture
def new_kernel(tmp_path, monkeypatch):
    """Makes the same kernel as a new process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def make():
        def double(number):
            return 2 * number

        return jit.kernel(double)

    return make


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [b"", b"not a pickle"])
def test_a_damaged_cache_is_written_again(new_kernel, tmp_path, pattern, damage):
    new_kernel()(1)
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(damage)
    assert new_kernel()(2) == 4
    again = new_kernel()
    assert (again(3), again.stats.cache_hits.total()) == (6, 1)


def test_a_full_disk_only_stops_the_caching(new_kernel, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    new_kernel()(1)
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    with monkeypatch.context() as full:
        full.setattr(caching.IndexDataCacheFile, "_save_data", fail)
        assert new_kernel()(1.5) == 3
    assert new_kernel()(1.5) == 3  # Not from the file that still holds the code for integers.
