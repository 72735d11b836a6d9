"""The command line, its outputs and its reports."""

import csv
import importlib.metadata
import itertools
import json
import os
import shutil
import subprocess
import sys
import time
from decimal import Decimal
from html import unescape
from pathlib import Path

import duckdb
import pytest
from python_calamine import CalamineWorkbook

import duckhui
from duckhui import cli

SALES = Path(__file__).parent.parent / "examples" / "sales.csv"
COLUMNS = ["--basket", "order_id", "--item", "name", "--utility", "qty * price"]
WEEKS = ["--ts", "sold_at", "--slide", "1 week", "--width", "2 weeks"]
AWKWARD = ["007", "7", "</script><b>", "=1+1", "[bold]", "a, b", "it's", "é\x1b[31m"]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SALES, tmp_path)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["duckhui", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            cli.main()
        output = capsys.readouterr()
        assert exit_.value.code == status, output.err
        return output

    return run


@pytest.fixture
def awkward(run):
    with open("awkward.csv", "w", newline="", encoding="utf-8") as file:
        rows = [[basket, item, 1, "=2+2"] for basket in (1, 2) for item in AWKWARD]
        csv.writer(file).writerows([["basket", "item", "utility", "store"], *rows])
    return lambda *flags: (
        run("mine", "awkward.csv", "--top-k", 1, "--group-by", "store", *flags).out
    )


def sheet(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def test_the_default_question(run):
    out, err = run("mine", "sales.csv", *COLUMNS)
    assert "--top-k 20 --min-length 2 --max-length 4 --min-support 2" in err
    assert [line.split() for line in out.splitlines()[:3]] == [
        ["itemset", "earns", "utility", "support", "share", "lift"],
        ["Coffee", "31.60", "37.00", "3", "33.42%", "1.5"],
        ["+", "Milk", "5.40"],
    ]


@pytest.mark.parametrize("command", ["mine", "windows", "changes", "rules"])
def test_each_command_agrees_with_python(run, command):
    windows = (
        {"ts": "sold_at", "slide": "1 week", "width": "2 weeks"}
        if command in ("windows", "changes")
        else {}
    )
    flags = [
        *COLUMNS,
        "--min-utility",
        "9.5",
        "--excluding",
        "Jam",
        "--excluding",
        "Bagel",
        *WEEKS * bool(windows),
    ]
    out, err = run(command, "sales.csv", *flags, "--format", "json")
    expected = getattr(duckhui, command)(
        SALES, basket="order_id", item="name", utility="qty * price", min_utility=9.5,
        excluding=["Jam", "Bagel"], **windows,
    )  # fmt: skip
    assert sorted(row["utility"] for row in json.loads(out)) == sorted(
        u for (u,) in expected.select("utility").fetchall()
    )
    assert err == ""
    assert "Coffee" in run(command, "sales.csv", *flags).out
    run(command, "sales.csv", *flags, "-o", "report.html")
    assert "<svg" in Path("report.html").read_text("utf-8")


def test_items_come_back_unchanged_from_every_format(awkward):
    assert json.loads(awkward("--format", "json"))[0]["itemset"] == AWKWARD
    for extension in ("csv", "json", "parquet", "xlsx"):
        assert awkward("-o", f"out.{extension}") == ""
    assert duckdb.sql("SELECT store, itemset FROM 'out.parquet'").fetchall() == [("=2+2", AWKWARD)]
    assert json.loads(Path("out.json").read_text("utf-8"))[0]["itemset"] == AWKWARD
    (row,) = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (row["store"], json.loads(row["itemset"])) == ("'=2+2", AWKWARD)
    row = dict(zip(*sheet("out.xlsx"), strict=True))
    assert (row["store"], json.loads(row["itemset"])) == ("=2+2", AWKWARD)


def test_spmf_output(run, awkward):
    assert (
        run("mine", "sales.csv", *COLUMNS, "--top-k", 1, "--format", "spmf").out
        == "Coffee #UTIL: 39.5\n"
    )
    assert run("mine", "awkward.csv", "--top-k", 1, "--format", "spmf").out.startswith(
        '007 7 "</script><b>" '
    )


def test_names_stay_text_in_the_terminal(awkward):
    out = awkward()
    assert "+ [bold]" in out
    assert "é\\x1b[31m" in out


def test_the_report_in_a_browser(awkward, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    awkward("-o", "report.html")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    page = subprocess.run(
        [*command, (tmp_path / "report.html").as_uri()], capture_output=True, text=True, timeout=90
    ).stdout
    assert page.count('aria-roledescription="bar"') == len(AWKWARD) + 1
    assert "<b>" not in page
    assert "<script" not in page
    assert "+ </script><b>" in unescape(page)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([*COLUMNS, "--label", "prodcut"], 1, "category, qty, price); did you mean 'product'?"),
        ([*COLUMNS, "--top-k", "0"], 1, "--top-k must be a whole number"),
        ([*COLUMNS, "--top-k", "many"], 2, "'many' is not a number"),
        ([*COLUMNS, "--min-utility", "1", "--max-results", "2", "-o", "out.csv"], 1, "raise --max-results"),
        ([*COLUMNS, "--topk", "3"], 2, "--top-k"),
        ([*COLUMNS, "--item=product"], 2, "--item is given more than once"),
        ([*COLUMNS, "-o", "a.csv", "--output", "b.csv"], 2, "--output is given more than once"),
        ([*COLUMNS, "-o", "./sales.csv"], 1, "is the input"),
        ([*COLUMNS, "-o", "out.doc"], 1, "-o must end in"),
        ([*COLUMNS, "-o", "nowhere/out.csv"], 1, "no folder"),
    ],
)  # fmt: skip
def test_errors_take_one_line_and_write_nothing(run, arguments, status, message):
    out, err = run("mine", "sales.csv", *arguments, status=status)
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert os.listdir() == ["sales.csv"]
    assert Path("sales.csv").read_bytes() == SALES.read_bytes()


def test_a_failed_write_keeps_the_old_file(run):
    Path("out.xlsx").write_text("old")
    run("sql", "SELECT repeat('x', 40000)", "-o", "out.xlsx", status=1)
    assert sorted(os.listdir()) == ["out.xlsx", "sales.csv"]
    assert Path("out.xlsx").read_text() == "old"


def test_sql_replaces_its_output_but_not_its_input(run):
    for _ in range(2):
        run("sql", "SELECT * FROM 'sales.csv'", "-o", "copy.csv")
    assert "is the input" in run("sql", "FROM '*.csv'", "-o", "copy.csv", status=1).err


def test_a_database_from_start_to_dashboard(run):
    run(
        "generate",
        "shop.duckdb",
        "--table",
        "sales",
        "--baskets",
        300,
        "--start",
        "2024-01-01",
        "--days",
        9,
    )
    assert "it has sales" in run("mine", "shop.duckdb", status=1).err
    assert "lift" in run("mine", "shop.duckdb", "--table", "sales").out
    create = "CALL hui_create_stream('s', 'sales', ts := 'ts', slide := '1 day', width := '2 days', top_k := 1)"
    assert (
        "created"
        in run("sql", "shop.duckdb", f"{create}; INSERT INTO sales FROM sales LIMIT 1").out
    )
    assert "s (stream): refreshed, 1 windows mined" in run("refresh", "shop.duckdb").out
    run("publish", "shop.duckdb", "s", "board.duckdb")
    assert (
        run("sql", "board.duckdb", "SELECT count(*) AS n FROM itemsets", "--format", "csv").out
        == "n\n8\n"
    )


def test_help_does_not_import_duckdb():
    command = [sys.executable, "-X", "importtime", "-m", "duckhui", "mine", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Example" in done.stdout
    assert " duckdb" not in done.stderr


def test_every_kind_of_value_in_csv_and_json(run):
    query = """
        SELECT 12345678901234567890.10::DECIMAL(38, 2) AS n, [1.10, NULL] AS n, 'a,"b"' || chr(10) AS text,
            '' AS empty, NULL AS none, true AS "=yes", -1 AS minus, '-1'::ENUM('-1') AS word,
            DATE '2024-01-31' AS day, {x: 'é'} AS record
    """
    assert run("sql", query, "--format", "csv").out.partition("text,")[2] == (
        "empty,none,'=yes,minus,word,day,record\n"
        '12345678901234567890.10,"[1.10, null]","a,""b""\n","",,true,-1,\'-1,2024-01-31,"{""x"":""é""}"\n'
    )
    (pairs,) = json.loads(
        run("sql", query, "--format", "json").out, parse_float=str, object_pairs_hook=list
    )
    assert [value for _, value in pairs] == [
        *("12345678901234567890.10", ["1.10", None], 'a,"b"\n', "", None, True, -1, "-1"),
        *("2024-01-31", [("x", "é")]),
    ]
    for count in (0, 120_000):
        rows = json.loads(run("sql", f"FROM range({count})", "--format", "json").out)
        assert rows == [{"range": number} for number in range(count)]


@pytest.mark.parametrize("source", [["two.csv"], ["two.parquet"], ["two.duckdb", "--table", "t"]])
@pytest.mark.parametrize("second", ["store", "lower(store)"])
def test_repeated_baskets_are_one_key(run, source, second):
    Path("two.csv").write_text("no #,store,item,amt\n1,A,tea,3\n1,A,bun,2\n2,A,jam,4\n1,B,jam,4\n")
    run("sql", "two.duckdb", "CREATE TABLE t AS FROM 'two.csv'; FROM t", "-o", "two.parquet")
    flags = ["--basket", "no #", "--basket", second, "--utility", "amt", "--top-k", 1]
    assert run("mine", *source, *flags, "--format", "spmf").out == "jam #UTIL: 8\n"
    assert "jam" in run("mine", *source, *flags).out


def test_every_command_refuses_a_second_value(run):
    for command in (
        ["sql", "SELECT 1", "--format", "csv", "--format", "json"],
        ["generate", "out.parquet", "--seed", 1, "--seed", 2],
        ["refresh", "sales.csv", "--since", "2024-01-01", "--since", "2024-01-02"],
        ["to-spmf", "sales.csv", "out.txt", *COLUMNS, "--utility", "qty"],
    ):
        assert "more than once" in run(*command, status=2).err


def test_a_name_that_matches_nothing_is_reported(run):
    Path("named.csv").write_text("basket,item,name,utility\n1,a,Tea,1\n1,b,Post,2\n1,c,Bag,2\n")
    flags = ["--label", "name", "--excluding", "Post", "--excluding", "c", "--excluding", "Bga"]
    err = run("mine", "named.csv", "--top-k", 1, *flags).err
    assert err == "--excluding 'Bga' matches no item or label.\n"


@pytest.mark.parametrize(
    ("type_", "number"),
    [("HUGEINT", 10**20 + 1), ("DECIMAL(38, 0)", 10**20 + 1), ("UHUGEINT", 2**128 - 1)],
)
def test_long_ids_are_written_unchanged(run, type_, number):
    query = f"SELECT id, [id] AS ids, [{{a: id}}] AS keys, 5::{type_} FROM (SELECT '{number}'::{type_} AS id)"
    run("sql", query, "-o", "out.xlsx")
    assert sheet("out.xlsx")[1] == [str(number), f"[{number}]", f'[{{"a":"{number}"}}]', 5]
    run("sql", query, "-o", "out.parquet")
    ((one, (listed,)),) = duckdb.sql("SELECT id, ids FROM 'out.parquet'").fetchall()
    assert Decimal(one) == Decimal(listed) == number


def test_a_report_of_characters_that_xml_forbids(tmp_path):
    (tmp_path / "s.csv").write_text("basket,item,utility\n1,a\ufffe\uffff,1\n", "utf-8")
    command = [sys.executable, "-m", "duckhui", "mine", "s.csv", "--top-k", "1", "-o", "r.html"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert "a\\ufffe\\uffff" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize("format_", ["csv", "json", "spmf"])
def test_no_format_steers_a_terminal(run, monkeypatch, format_):
    unsafe = "\x1b\x7f\x9b\u200f\u202e\u2028"
    query = f"SELECT ['a{unsafe}'] AS itemset, 1 AS utility, '{unsafe}' AS \"{unsafe}\""
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    out = run("sql", query, "--format", format_).out
    assert "\\u202e" in out
    assert not set(out) & set(unsafe)


@pytest.mark.parametrize("to_frame", ["df", "pl", "to_arrow_table"])
def test_charts_take_frames(to_frame):
    columns = {"basket": "order_id", "item": "name", "utility": "qty * price"}
    weeks = {"ts": "sold_at", "slide": "1 week", "width": "1 week"}
    for chart, result in (
        (duckhui.charts.bundles, duckhui.score(SALES, [["Coffee", "Milk"]], **columns)),
        (duckhui.charts.excess, duckhui.score(SALES, [["Coffee", "Milk"], ["Jam"]], **columns)),
        (duckhui.charts.windows, duckhui.windows(SALES, top_k=2, **columns, **weeks)),
        (duckhui.charts.rules, duckhui.rules(SALES, top_k=2, **columns)),
    ):
        assert chart(getattr(result, to_frame)()).to_dict() == chart(result).to_dict()


def test_version(run):
    assert run("--version").out == f"duckhui {importlib.metadata.version('duckhui')}\n"


def write_baskets(baskets):
    lines = (f"{number},{item},2\n" for number, basket in enumerate(baskets) for item in basket)
    Path("baskets.csv").write_text("basket,item,utility\n" + "".join(lines))


EVERY_PAIR = [*itertools.combinations("abcdefghijkl", 2)] * 30


def test_bundles(run):
    write_baskets(EVERY_PAIR + [("a", "b")] * 90)
    output = run("bundles", "baskets.csv", "--max-overlap", 0)
    assert [line.split() for line in output.out.splitlines()] == [
        ["itemset", "earns", "utility", "support", "share", "adjusted_lift", "excess_utility"],
        ["a", "240", "480", "120", "5.80%", "2.3", "269.32"],
        ["+", "b", "240"],
    ]
    run("bundles", "baskets.csv", "-o", "report.html")
    report = Path("report.html").read_text("utf-8")
    assert "beyond chance" in report and "must not be added up" not in report
    windows = run("windows", "baskets.csv", "--slide", 5000, "--width", 5000, "--kind", "bundles")
    assert (windows.err, windows.out.split()[-1]) == ("", "269.32")


def test_no_bundles_come_with_the_reason(run):
    assert "too few baskets" in run("bundles", "sales.csv", *COLUMNS).err
    write_baskets(EVERY_PAIR)
    output = run("bundles", "baskets.csv", "--format", "json")
    assert "nothing clearly sells together 1.5 times as often as chance" in output.err
    assert json.loads(output.out) == []


@pytest.mark.parametrize(
    ("baskets", "hint"),
    [
        ([("milk", other) for other in "abcdef"], "all share one item"),
        (["abcde", "xy"], "near-copies"),
        (["ab", "cd", "ef", "gh", "ij", "kl"], None),
    ],
)
def test_mine_points_to_bundles(run, baskets, hint):
    write_baskets(baskets * 2)
    notes = run("mine", "baskets.csv").err.splitlines()[1:]
    assert [hint in note and "duckhui bundles" in note for note in notes] == [True] * bool(hint)


@pytest.mark.slow
def test_a_terminated_command_leaves_no_copy_of_the_sales(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    lines = "SELECT n // 60 AS basket, hash(n) % 90 AS item, 1 AS utility FROM range(60_000) t(n)"
    duckdb.sql(f"COPY ({lines}) TO '{tmp_path}/sales.csv'")
    command = [sys.executable, "-m", "duckhui", "mine", "sales.csv", "--top-k", "9"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(folder)}) as child:
        while not list(folder.glob("*/*")) and child.poll() is None:
            time.sleep(0.01)
        child.terminate()
    assert (child.returncode, os.listdir(folder)) == (130, [])
