"""A real cluster of worker processes on the loopback address gives the local rows."""

import os
import random
import signal
import threading
import time

import pytest
import test_bundles
from spilling import limit_lines

import duckhui
from duckhui.cli import main
from duckhui.execution import runner

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow

DAYS = {"ts": "day", "slide": "1 day", "width": "3 days"}


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(n_workers=2, scheduler_port=0, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture
def scratch(tmp_path):
    (folder := tmp_path / "scratch").mkdir()
    yield folder
    assert os.listdir(folder) == []


@pytest.fixture
def files(con, tmp_path):
    """Baskets span the files, and the files differ in their types."""
    lines = test_bundles.habits(random.Random(1), 400)
    con.execute(f"CREATE TABLE sales ({test_bundles.COLUMNS})")
    con.execute(f"INSERT INTO sales VALUES {', '.join(map(str, lines)).replace('None', 'NULL')}")
    for part, price in enumerate(["utility", "(utility * 1.25)::DECIMAL(9, 2)", "utility * 0.5"]):
        con.execute(f"""
            COPY (
                SELECT * REPLACE ({price} AS utility), 'n' || item AS name, DATE '2024-01-01' + basket // 80 AS day
                FROM sales WHERE rowid % 3 = {part}
            ) TO '{tmp_path}/sales_{part}.parquet'
        """)
    return str(tmp_path / "sales_*.parquet")


@pytest.mark.parametrize(
    "options",
    [
        {"min_share": 0.05},
        {
            "top_k": 12,
            "min_length": 2,
            "item": "name",
            "basket": "'b' || basket",
            "utility": "utility / 3",
        },
        {
            "top_k": 5,
            "label": "name",
            "excluding": ["n2", 5],
            "containing": ["n1"],
            "min_bond": 0.1,
        },
        {"min_utility": 200, "kind": "closed", "group_by": "shop", "basket": ["basket", "shop"]},
        {"min_support": 0.05, "kind": "maximal", "item": "item::HUGEINT"},
        {"top_k": 3, "basket": "md5(basket::VARCHAR)::UUID", "utility": "utility::DECIMAL(38, 9)"},
        {"top_k": 3, "group_by": "shop::HUGEINT", "item": "if(item = 1, 'nan'::DOUBLE, item)"},
        {"top_k": 3, "excluding": [*range(14)]},
        {"top_k": 4, "group_by": "shop", **DAYS},
        {"min_share": 0.1, **DAYS, "ts": "day::TIMESTAMPTZ"},
        {"top_k": 9, "measure": "average", "min_length": 2},
        {"top_k": 9, "measure": "support", "min_length": 2},
    ],
)
def test_the_local_rows(con, client, files, scratch, monkeypatch, options):
    con.execute("SET TimeZone = 'Asia/Tokyo'")
    function = duckhui.windows if "slide" in options else duckhui.mine
    local = function(files, con=con, **options)
    limit_lines(monkeypatch, con, 500)
    remote = function(files, con=con, cluster=client, scratch=scratch, **options)
    assert (remote.columns, remote.types) == (local.columns, local.types)
    in_order = list if "top_k" in options else sorted
    assert repr(in_order(remote.fetchall())) == repr(in_order(local.fetchall()))  # NaN too
    assert len(local) or "excluding" in options


def test_a_worker_is_killed_and_tasks_run_twice(con, client, tmp_path, scratch, monkeypatch):
    path, run, killed = tmp_path / "sales.parquet", runner.Runner.run, []
    duckhui.generate(path, baskets=30_000, con=con)
    expected = duckhui.mine(path, con=con, top_k=50, min_length=2).fetchall()

    def twice(task):
        return lambda budget: (task(budget), task(budget))[1]

    def fatal(task, marker=str(tmp_path / "killed")):
        def die_once(budget):
            result = task(budget)
            try:
                os.mkdir(marker)
            except FileExistsError:
                return result
            os.kill(os.getpid(), signal.SIGKILL)

        return die_once

    def disturbed(self, stage, tasks, width=0):
        killed.append(stage)
        return run(self, stage, map(fatal if stage == "shuffling" else twice, tasks), width)

    before = set(client.run(os.getpid).values())
    monkeypatch.setattr(runner.Runner, "run", disturbed)
    limit_lines(monkeypatch, con, 60_000)
    rows = duckhui.mine(path, con=con, top_k=50, min_length=2, cluster=client, scratch=scratch)
    assert rows.fetchall() == expected
    client.wait_for_workers(2)
    assert len(before - set(client.run(os.getpid).values())) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slide": 10, "width": 20}, "count of baskets"),
        ({**DAYS, "algorithm": "thui"}, "'thui'"),
        ({**DAYS, "kind": "bundles"}, "'bundles'"),
        ({**DAYS, "width": "36 hours"}, "whole multiple"),
        ({"basket": "row_number() OVER () // 3"}, "other rows"),
        ({"item": "name COLLATE nocase"}, "collation"),
        ({"levels": "shop"}, "levels"),
        ({"item": "nme"}, "did you mean"),
    ],
)
def test_refused_before_any_line_is_read(client, files, scratch, monkeypatch, options, message):
    monkeypatch.setattr("duckhui.cluster.calls._Call.mine", None)
    function = duckhui.windows if "slide" in options else duckhui.mine
    with pytest.raises(duckhui.OptionError, match=message):
        function(files, min_utility=1, cluster=client, scratch=scratch, **options)


def test_errors_are_those_of_a_local_run(client, files, scratch):
    for options in ({"basket": "buyer"}, {"max_results": 3}, {"utility": "-1", "min_share": 0.1}):
        messages = []
        for where in ({}, {"cluster": client, "scratch": scratch}):
            with pytest.raises(duckhui.Error) as raised:
                duckhui.mine(files, min_utility=1, **options, **where)
            messages.append((raised.type, str(raised.value)))
        assert messages[0] == messages[1]
    with pytest.raises(duckhui.OptionError, match="cannot write in scratch"):
        duckhui.mine(files, top_k=1, cluster=client, scratch=scratch / "missing")
    with pytest.raises(duckhui.OptionError, match="Parquet"):
        duckhui.mine("sales", top_k=1, cluster=client)


@pytest.mark.parametrize("end", ["timeout", "Ctrl-C"])
def test_the_workers_stop_with_the_call(con, client, tmp_path, scratch, ctrl_c, end):
    path = tmp_path / "hard.parquet"
    lines = "SELECT i // 400 AS basket, i % 400 AS item, 1 AS utility FROM range(160_000) t(i)"
    con.execute(f"COPY ({lines} WHERE hash(i) % 2 = 0) TO '{path}'")
    options = {"top_k": 1, "min_lift": 1e99, "cluster": client, "scratch": scratch}
    if end == "Ctrl-C":
        threading.Timer(3, ctrl_c).start()
    with pytest.raises(duckhui.LimitError if end == "timeout" else KeyboardInterrupt):
        duckhui.mine(path, timeout=3 if end == "timeout" else None, **options)
    deadline = time.time() + 60
    while any(client.run(lambda dask_worker: dask_worker.state.executing_count).values()):
        assert time.time() < deadline
        time.sleep(0.1)


def test_the_command_line(client, files, scratch, capsys, monkeypatch):
    outputs = []
    for flags in ([], ["--cluster", client.scheduler.address, "--scratch", str(scratch)]):
        arguments = ["mine", files, "--item", "item", "--top-k", "5", "--format", "csv", *flags]
        monkeypatch.setattr("sys.argv", ["duckhui", *arguments])
        with pytest.raises(SystemExit, match="0"):
            main()
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]
    assert len(outputs[0].splitlines()) == 6
