"""Connections, threads, Ctrl-C, timeouts and progress."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pyarrow as pa
import pytest
import shop

import duckhui

pytestmark = pytest.mark.usefixtures("compiled")

TINY = "FROM hui_mine('(SELECT 1 basket, 1 item, 5 utility)', top_k := 1)"
ANSWER = [([1], 5, 1, 1.0)]
# Every subset of 200 items is tried and none passes, so this search never ends.
ENDLESS = {
    "source": "(SELECT 1 basket, i item, 1 utility FROM range(200) t(i))",
    "min_support": 1,
    "min_lift": 2,
}


def script(body):
    head = f"import duckdb, duckhui\nTINY, ANSWER, ENDLESS = {TINY!r}, {ANSWER!r}, {ENDLESS!r}\n"
    return [sys.executable, "-c", head + textwrap.dedent(body)]


def run(body, **keywords):
    done = subprocess.run(script(body), capture_output=True, text=True, timeout=120, **keywords)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_register_leaves_no_trace_and_works_read_only(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckhui.connect(str(path)) as con:
        shop.load(con, shop.COUI_PAPER)
    before = path.read_bytes()
    with duckdb.connect(str(path), read_only=True) as con:
        assert duckhui.register(duckhui.register(con)) is con
        assert shop.earnings(duckhui.register(con.cursor()), top_k=1) == {"B": 240}
    assert path.read_bytes() == before
    with duckdb.connect(str(path)) as con:
        assert (
            con.execute("FROM duckdb_functions() WHERE function_name LIKE '%hui%'").fetchall() == []
        )


def test_registering_again_mends_a_rollback():
    with duckdb.connect() as con:
        con.begin()
        assert duckhui.register(con).sql(TINY).fetchall() == ANSWER
        con.rollback()
        assert duckhui.register(con).sql(TINY).fetchall() == ANSWER


def test_connections_close_in_any_order(tmp_path):
    run(
        """
        import gc, itertools
        for order in itertools.permutations(range(3)):
            open_ones = dict(enumerate(duckhui.connect("shop.duckdb") for _ in range(3)))
            for index in order:
                open_ones.pop(index).close()
                gc.collect()
                for con in open_ones.values():
                    assert con.sql(TINY).fetchall() == ANSWER
                    assert duckhui.register(con.cursor()).execute(TINY).fetchall() == ANSWER
        duckdb.connect("shop.duckdb", read_only=True)  # Fails if anything keeps the file open.
        """,
        cwd=tmp_path,
    )


def test_mining_from_several_threads(con):
    def work(number):
        lines = pa.table({"basket": [1, 1], "item": [number, 99], f"u{number}": [number, 1]})
        options = {"utility": f"u{number}", "top_k": 1}
        with duckhui.register(con.cursor()) as cursor:
            cursor.register("sales", lines)
            return shop.mined(cursor, **options)[0][1], duckhui.mine(lines, **options).fetchall()[
                0
            ][1]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(60))) == [(n + 1, n + 1) for n in range(60)]


def test_explain_does_not_mine(con):
    assert con.execute("EXPLAIN " + shop.call("hui_mine", **ENDLESS)).fetchall()


def test_timeout(con):
    with pytest.raises(duckhui.LimitError, match=r"timeout of 0\.2 s"):
        duckhui.mine(con=con, timeout=0.2, **ENDLESS)
    assert con.sql(TINY).fetchall() == ANSWER


def test_a_timeout_gives_advice_that_ends_the_search(con):
    advice = r"1 basket\(s\) of 100 to 200 items .* min_lift .*: try max_length := 3,"
    with pytest.raises(duckhui.LimitError, match=advice):
        duckhui.mine(con=con, timeout=1.5, **ENDLESS)
    assert duckhui.mine(con=con, timeout=60, max_length=3, **ENDLESS).fetchall() == []


def test_numba_has_the_private_methods_that_helpers_override():
    from duckhui.mining.jit import _HelperLibrary

    overridden = {name for name in vars(_HelperLibrary) if not name.startswith("__")}
    assert "_optimize_final_module" in overridden
    assert overridden <= set(dir(_HelperLibrary.__base__))


def test_more_lines_than_memory_limit_holds(con):
    con.execute(
        "CREATE TABLE sales AS SELECT i // 9 basket, i % 99 item, 1 utility FROM range(990_000) t(i)"
    )
    con.execute("SET memory_limit = '100MB'")
    assert shop.mined(con, top_k=1) == [(tuple(range(9)), 90_000, 10_000)]


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_a_search_and_leaves_the_connection_usable():
    query = shop.call("hui_mine", **ENDLESS)
    run(f"""
        import os, signal, threading, time
        con = duckhui.connect()
        con.sql(TINY).fetchall()
        in_sql = lambda: con.execute({query!r}).fetchall()
        in_python = lambda: duckhui.mine(con=con, **ENDLESS)
        for threads in (1, 4, 4):
            con.execute(f"SET threads = {{threads}}")
            # DuckDB answers a Ctrl-C in its own code with a RuntimeError.
            for mine, raised in (in_sql, RuntimeError), (in_python, KeyboardInterrupt):
                threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
                try:
                    for _ in range(3):
                        try:
                            mine()
                        except (duckdb.Error, duckhui.Error):
                            continue
                    raise AssertionError("A retry loop swallowed it.")
                except (KeyboardInterrupt, raised) as error:
                    assert "interrupt" in repr(error).lower(), error
                assert con.sql(TINY).fetchall() == ANSWER
    """)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_cancels_an_asyncio_task_after_a_query():
    cancelled = run("""
        import asyncio, os, signal
        con = duckhui.connect(config={"threads": 4})
        for _ in range(20):
            con.sql(TINY).fetchall(), con.sql(TINY), duckhui.list_stored(con=con)
            assert signal.getsignal(signal.SIGINT) is signal.default_int_handler

        async def main():
            os.kill(os.getpid(), signal.SIGINT)
            try:
                await asyncio.sleep(60)
            except asyncio.CancelledError:
                print("cancelled")

        asyncio.run(main())
    """)
    assert cancelled == "cancelled\n"


def test_max_results_bounds_a_huge_top_k(con):
    forty = "(SELECT 1 basket, i item, 1 utility FROM range(40) t(i))"
    with pytest.raises(duckhui.LimitError, match="more than 1,000 rows"):
        duckhui.mine(forty, con=con, top_k=10**12, max_results=1000, timeout=60)
    assert len(duckhui.mine(forty, con=con, top_k=10**12, max_length=1).fetchall()) == 40


def test_a_basket_too_long_to_sort_by_counting(con):
    lines = "(SELECT i // 3000 basket, hash(i % 3000) item, i % 7 utility FROM range(6000) t(i))"
    by_hand = f"SELECT [item], sum(utility) FROM {lines} GROUP BY item ORDER BY 2 DESC, 1 LIMIT 5"
    found = duckhui.mine(lines, con=con, top_k=5, max_length=1).select("itemset, utility")
    assert found.fetchall() == con.execute(by_hand).fetchall()


def test_a_timeout_stops_the_reading_of_the_source(con):
    con.execute("SET memory_limit = '200MB'; SET max_temp_directory_size = '200MB'")
    endless = f"(SELECT i // 6 AS basket, i % 99 AS item, 1 AS utility FROM range({10**15}) t(i))"
    with pytest.raises(duckhui.LimitError, match="timeout"):
        duckhui.mine(endless, con=con, top_k=1, timeout=0.01)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_only():
    body = """
        import duckhui.runtime.budget
        duckhui.runtime.budget._QUIET_SECONDS = 0
        duckhui.connect().execute(TINY).fetchall()
        try:
            duckhui.mine(timeout=0.5, **ENDLESS)
        except duckhui.LimitError:
            pass
    """
    assert run(body) == ""
    reader, terminal = os.openpty()
    subprocess.run(script(body), stderr=terminal, check=True, timeout=120)
    os.close(terminal)
    assert b"% searched" in os.read(reader, 10_000)
    os.close(reader)


def test_connecting_imports_no_compiler():
    assert (
        run("import sys; duckhui.connect(); print({'numba', 'sqlglot'} & set(sys.modules))")
        == "set()\n"
    )


def test_a_timeout_does_not_wait_for_the_root_of_a_large_search(con, compiled, monkeypatch):
    from duckhui.mining.coui.state import SearchState

    released, advanced, advance = threading.Event(), [], SearchState.advance

    def slow_advance(*arguments):
        advanced.append(released.wait(20))
        return advance(*arguments)

    monkeypatch.setattr(SearchState, "advance", slow_advance)
    with pytest.raises(duckhui.LimitError, match="timeout"):
        duckhui.mine("(SELECT 1 basket, 1 item, 1 utility)", con=con, top_k=1, timeout=1)
    assert advanced == []
    released.set()
