"""Past memory_limit, every function gives the rows that it gives in memory."""

import errno
import gc
import os
import random
import signal
import tempfile
import threading

import duckdb
import naive
import pytest
import shop
import test_bundles
import test_search
from spilling import limit_lines

import duckhui
from duckhui.engine import spills
from duckhui.execution import chance as spilled_chance
from duckhui.execution import runner, scratch
from duckhui.execution.pipeline import Pipeline
from duckhui.plan import hand_over

WINDOWS = {"ts": "DATE '2024-01-01' + basket // 40", "slide": "1 day", "width": "3 days"}
MANY = "(SELECT i // 4 AS basket, hash(i) % 50 AS item, 1 AS utility FROM range(300_000) t(i))"


@pytest.fixture(autouse=True)
def on_disk(monkeypatch):
    monkeypatch.setattr(runner, "_HELD_IN_MEMORY", 2**62)


@pytest.fixture
def files(monkeypatch):
    opened, new = [], tempfile.TemporaryFile

    def noted(**options):
        opened.append(new(**options))
        return opened[-1]

    monkeypatch.setattr(tempfile, "TemporaryFile", noted)
    return opened


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_against_brute_force(con, monkeypatch, tasks, seed):
    chance, deepest = random.Random(seed), 0
    for _ in range((12, 150)[seed] * naive.THOROUGHNESS):
        baskets = test_search.draw_baskets(chance)[:30]
        options = test_search.draw_options(chance, baskets)
        basket, item = (
            chance.choice(["INTEGER", "VARCHAR", "DOUBLE"]),
            chance.choice(["INT", "UINT8"]),
        )
        lines = shop.lines_of(*baskets)
        chance.shuffle(lines)
        shop.load(con, lines, f"basket {basket}, item {item}, utility INTEGER")
        limit_lines(
            monkeypatch,
            con,
            chance.choice([len(lines) - 1 or 1, len(lines) // 2 + 1, len(lines) // 4 + 8]),
        )
        tasks.clear()
        shop.assert_same(shop.mined(con, **options), naive.mine(baskets, **options), options)
        deepest = max(deepest, *(n - len(options.get("containing", ())) for _, n in tasks), 0)
    assert deepest > seed  # Trees were split and, in the longer run, split again.


def test_lines_that_fit_once_their_pairs_are_dropped(con, monkeypatch):
    chance, narrowed, calls = random.Random(0), Pipeline.narrowed, []
    monkeypatch.setattr(hand_over, "LONGEST_LIST", 1)
    monkeypatch.setattr(runner, "_LONGEST_RANGE", 1)
    monkeypatch.setattr(Pipeline, "narrowed", lambda *given: calls.append(1) or narrowed(*given))
    for _ in range(40 * naive.THOROUGHNESS):
        baskets = test_search.draw_baskets(chance)[:12]
        options = {"min_utility": chance.randint(2, 60)} | test_search.draw_options(chance, baskets)
        shop.load(con, shop.lines_of(*baskets), "basket INTEGER, item INTEGER, utility INTEGER")
        shop.assert_same(shop.mined(con, **options), naive.mine(baskets, **options), options)
    assert len(calls) > 10


def calls(chance):
    groups = chance.choice([{}, {"group_by": "shop"}])
    buyers = chance.choice([{}, {"customer": "buyer"}])
    best = chance.choice([{"top_k": 6, "min_length": 2}, {"min_share": 0.06, "min_lift": 1.1}])
    rules = {"top_k": 7, "min_confidence": 0.8, "min_lift": chance.choice([None, 2.5])}
    itemsets = [[0], [0, 1], [0, 1, 3], [1, 77], [*range(8)]]
    yield duckhui.bundles, test_bundles.some_options(chance) | groups
    yield duckhui.bundles, {"top_k": chance.choice([1, 2]), "max_overlap": chance.choice([0, 1])}
    yield duckhui.windows, WINDOWS | best | groups
    yield duckhui.changes, WINDOWS | chance.choice([best, {"kind": "bundles"}])
    yield duckhui.rules, rules | groups | buyers | chance.choice([{}, {"antecedent": [0]}])
    yield duckhui.score, {"itemsets": itemsets} | groups | buyers


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 9))]
)
def test_every_function_as_in_memory(con, monkeypatch, files, seed):
    chance = random.Random(seed)
    shop.load(con, test_bundles.habits(chance, 240), test_bundles.COLUMNS)
    monkeypatch.setattr(test_bundles.choosing, "_FIRST_POOL", chance.choice([4, 3000]))
    monkeypatch.setattr(spilled_chance, "FLOORS", (0.1, 0.005))
    for function, options in calls(chance):
        expected = function("sales", con=con, **options).fetchall()
        with monkeypatch.context() as patch:
            limit_lines(patch, con, chance.choice([200, 400]))
            files.clear()
            rows = function("sales", con=con, **options).fetchall()
        assert sorted(map(repr, rows)) == sorted(map(repr, expected)), options
        assert files
        assert all(file.closed for file in files)


@pytest.mark.slow
def test_a_stream(con, monkeypatch, files):
    shop.load(con, test_bundles.habits(random.Random(1), 240), test_bundles.COLUMNS)
    options = WINDOWS | {"min_share": 0.05, "con": con}
    columns = "window_start, itemset, utility, support"
    expected = duckhui.windows("sales", **options).select(columns).fetchall()
    limit_lines(monkeypatch, con, 100)
    duckhui.create_stream("s", "sales", **options)
    assert sorted(con.sql(f"SELECT {columns} FROM s.itemsets").fetchall()) == sorted(expected)
    assert expected and files


@pytest.mark.parametrize("edge", [2**7, 2**15, 2**31, 2**52])
def test_values_at_the_edges_of_narrower_types(con, monkeypatch, edge):
    values = [edge - 1, edge, -edge, -edge - 1, 0, 1]
    lines = [
        (basket, item, units)
        for basket in values
        for item, units in zip(values, values[::-1], strict=True)
    ]
    shop.load(con, lines, "basket BIGINT, item BIGINT, utility BIGINT")
    limit_lines(monkeypatch, con, 16)
    options = {"top_k": 63}
    shop.assert_same(
        shop.mined(con, **options), naive.mine(naive.to_baskets(lines), **options), options
    )


def test_keys_too_long_for_the_memory(con, files):
    con.execute("SET memory_limit = '200MB'")
    lines = (
        "(SELECT repeat('x', 5500) || i AS basket, 1 AS item, 1 AS utility FROM range(10_000) t(i))"
    )
    assert duckhui.mine(lines, con=con, top_k=1).fetchall() == [([1], 10_000, 10_000, 1.0)]
    assert files


@pytest.mark.parametrize("writes", [0, 12])
def test_a_full_disk(con, monkeypatch, files, writes):
    """While the lines come in, and afterwards."""
    left, write = iter(range(writes)), scratch.write_rows

    def failing(rows, file):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(rows, file)

    monkeypatch.setattr(scratch, "write_rows", failing)
    con.execute("SET threads = 2")
    limit_lines(monkeypatch, con, 80_000)
    with pytest.raises(duckhui.LimitError, match=r"No space left.*temp_directory"):
        duckhui.mine(MANY, con=con, top_k=1)
    assert files
    assert all(file.closed for file in files)


def test_ctrl_c_while_the_lines_come_in(con, monkeypatch, files, compiled, ctrl_c):
    write, handler, once = scratch.write_rows, signal.getsignal(signal.SIGINT), threading.Lock()

    def interrupted(rows, file):
        write(rows, file)
        if once.acquire(blocking=False):
            ctrl_c()

    monkeypatch.setattr(scratch, "write_rows", interrupted)
    limit_lines(monkeypatch, con, 20_000)
    with pytest.raises(KeyboardInterrupt):
        duckhui.mine(MANY, con=con, top_k=1)
    assert files
    assert all(file.closed for file in files)
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize("then", ["call", "close"])
def test_a_query_that_duckdb_ends(monkeypatch, files, then):
    con, write = duckhui.connect(), scratch.write_rows
    stop = [con.interrupt]
    monkeypatch.setattr(scratch, "write_rows", lambda *given: (write(*given), stop[0]()))
    limit_lines(monkeypatch, con, 20_000)
    with pytest.raises(duckdb.InterruptException):
        con.execute(f"FROM hui_mine('{MANY}', top_k := 1)").fetchall()
    if then == "call":
        con.execute("FROM hui_mine('(SELECT 1 basket, 1 item, 1 utility)', top_k := 1)").fetchall()
    stop.clear()
    con = con if then == "call" else None
    gc.collect()
    assert files
    assert all(file.closed for file in files)
    assert not spills._open
