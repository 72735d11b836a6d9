"""What a report says, and the labels and measures of tables and files."""

import json
import re
from html import unescape
from pathlib import Path

import duckdb
import pytest
from test_cli import COLUMNS, SALES, run  # noqa: F401

import duckhui

WEEKS = ["--ts", "sold_at", "--slide", "1 week", "--width", "1 week"]
LONG = "a name that goes on and on " * 5 + "to its end"


def texts(markup):
    return [unescape(text) for text in re.findall(r">([^<>\n]+)<", markup)]


@pytest.fixture
def report(run):  # noqa: F811
    def report(*arguments):
        run(*arguments, "-o", "report.html")
        return Path("report.html").read_text("utf-8").partition("</style>")[2]

    return report


def facts(page):
    found = texts(re.search('<dl class="facts">.*?</dl>', page)[0])
    return dict(zip(found[::2], found[1::2], strict=True))


def numbered(page):
    """The first line of each numbered row: in the charts, and in the tables."""
    charted = [text for text in texts(page) if re.match(r"\d+\. ", text)]
    return charted, [" ".join(row) for row in re.findall(r"<td>(\d+\.)</td><td>(.*?)<", page)]


def write(*lines):
    Path("own.csv").write_text("\n".join(lines) + "\n", "utf-8")


def test_the_summary_counts_the_lines_that_were_mined(report):
    write(
        "basket,item,utility,kind,Ship Date,Order Date",
        "1,post,100,x,2024-01-05,2024-01-01",
        "2,a,2.5,x,2024-03-05,2024-02-03",
        "2,b,-1,y,2024-03-05,2024-02-03",
        "3,a,4,x,2024-04-05,2024-03-09",
        "4,,8,x,2024-06-05,2024-05-01",
    )
    flags = ["--top-k", 2, "--nulls", "skip", "--excluding", "post", "--group-by", "kind"]
    page = report("mine", "own.csv", *flags)
    assert facts(page) == {
        "Period, by Order Date": "3 Feb 2024 to 9 Mar 2024",
        "Baskets": "2",
        "Total earnings": "5.50",
        "Found": "2 combinations",
    }
    body, _, foot = page.partition("<footer>")
    assert "--excluding post" in foot and "--" not in body
    headings = set(re.findall(r"<th\b[^>]*>([^<]+)</th>", page))
    assert headings - set(re.findall("<dt>(.*?)</dt>", page)) == {"Items"}


@pytest.mark.slow
@pytest.mark.parametrize("source", [["own.csv"], ["own.parquet"], ["own.duckdb", "--table", "t"]])
def test_a_doubtful_period_is_left_out(run, report, source):  # noqa: F811
    write("basket,item,utility,Date,sold_at", "1,a,1,2024-01-05,2024-01-01")
    run("sql", "own.duckdb", "CREATE TABLE t AS FROM 'own.csv'; FROM t", "-o", "own.parquet")
    assert "--period COLUMN" in run("bundles", *source, "-o", "report.html").err
    assert "Period" not in Path("report.html").read_text("utf-8")
    page = report("bundles", *source, "--period", "Date")
    assert facts(page)["Period, by Date"] == "5 Jan 2024"
    assert "too few baskets" in page and "<svg" not in page and "<table" not in page


def test_groups_are_numbered_alike_and_named_in_full(report):
    write(
        "basket,item,name,utility,store",
        *("1,a,Tea,1,A", "1,b,Tea,2,A"),
        *(f"2,c,{LONG},9,", "2,d,Jam,3,"),
    )
    page = report("mine", "own.csv", "--label", "name", "--top-k", 3, "--group-by", "store")
    assert re.findall("<h2>(.*?)</h2>", page) == ["store: (no value)", "store: A"]
    charted, tabled = numbered(page)
    assert tabled == [
        f"1. {LONG}",
        f"2. {LONG}",
        "3. Jam",
        "1. Tea [b]",
        "2. Tea [b]",
        "3. Tea [a]",
    ]
    assert all(row.startswith(label) for label, row in zip(charted, tabled, strict=True))
    assert LONG in " ".join(texts(page.partition("</svg>")[0].partition("<svg")[2]))


@pytest.mark.slow
@pytest.mark.parametrize("command", ["windows", "changes"])
def test_windows_start_with_the_newest_complete_one(report, command):
    with open("sales.csv", "a") as file:
        file.write("9,North,2024-05-28 10:00:00,J1,Jam,Pantry,50,1\n")
    page = report(command, "sales.csv", *COLUMNS, *WEEKS, "--top-k", 2, "--max-length", 1)
    assert re.findall("<span>(.*?)</span>( <mark>)?", page) == [
        ("Newest complete window: 20 May 2024 to 26 May 2024", ""),
        ("27 May 2024 to 2 Jun 2024", " <mark>"),
        ("13 May 2024 to 19 May 2024", ""),
        ("6 May 2024 to 12 May 2024", ""),
        ("29 Apr 2024 to 5 May 2024", " <mark>"),
    ]
    charted, tabled = numbered(page.partition("<details>")[0])
    assert charted == tabled and tabled[:2] == ["1. Coffee", "2. Scone"]
    assert ("4 combinations: 2 new, 2 dropped" in page) == (command == "changes")


@pytest.mark.slow
def test_an_older_window_does_not_pass_for_the_newest(report):
    write("basket,item,utility", "1,a,9", "2,a,1")
    page = report("windows", "own.csv", "--slide", 1, "--width", 1, "--min-utility", 5)
    lead, _, others = page.partition("<details>")
    assert "Newest complete window: baskets 2 to 2" in lead
    assert (numbered(lead), numbered(others)[1]) == (([], []), ["1. a"])


@pytest.mark.slow
def test_a_pair_is_one_rule(report):
    page = report("rules", "sales.csv", *COLUMNS, "--max-length", 2, "--top-k", 4)
    assert numbered(page) == (["1. Milk", "2. Green tea"],) * 2
    assert {"0%", "100%"} <= set(texts(page))
    assert "100.00%|75.00%" in "|".join(texts(page))


@pytest.mark.slow
def test_several_files_are_not_listed_among_the_flags(report):
    Path("more.csv").write_text(SALES.read_text().replace("2024", "2025"))
    page = report("mine", "sales.csv", "more.csv", *COLUMNS, "--date-order", "ymd")
    assert "From sales.csv and 1 more." in page
    assert "--date-order ymd" in page and "more.csv" not in page


@pytest.mark.slow
def test_a_shortened_report_says_so(report):
    write("basket,item,utility", *(f"1,{item},1" for item in "abcdefg"))
    page = report("mine", "own.csv", "--min-utility", 1)
    assert facts(page)["Found"] == "127 combinations"
    assert "shows 100 of 127 rows" in page and len(numbered(page)[1]) == 100


@pytest.mark.slow
def test_ids_and_several_names(run, report):  # noqa: F811
    write("basket,item,name,utility", "1,7,Tee,1", "2,7,Tea,1", "3,7,Tea,1", "4,8,X,0", "5,8,Y,0")
    flags = ["mine", "own.csv", "--label", "name", "--top-k", 1]
    note = 'Item 7 has 2 names: "Tea" (shown), "Tee".'
    out, err = run(*flags)
    assert ("[7]" in out, err) == (False, f"{note}\n")
    assert "Tea [7]" in run(*flags, "--ids").out
    assert {"1. Tea [7]", "Tea [7]", note} <= set(texts(report(*flags, "--ids")))


@pytest.mark.slow
def test_files_can_hold_the_measures_of_the_table(run):  # noqa: F811
    flags = ["mine", "sales.csv", *COLUMNS, "--group-by", "store", "--min-utility", 5]
    plain = json.loads(run(*flags, "--format", "json").out)
    measured = json.loads(run(*flags, "--format", "json", "--measures").out)
    assert [{name: row[name] for name in plain[0]} for row in measured] == plain
    assert list(measured[0]) == [*plain[0], "lift", "item_utilities"]
    run(*flags, "--measures", "-o", "out.parquet")
    query = "SELECT lift, item_utilities::DOUBLE[] FROM 'out.parquet' WHERE itemset = ['Coffee', 'Milk']"
    assert duckdb.sql(query).fetchall() == [(1, [31.6, 5.4])]
    assert "--measures" in run(*flags[:-4], "--measures", "--format", "spmf", status=1).err


def test_charts_name_a_null_group():
    columns = {"basket": "order_id", "item": "name", "utility": "qty * price"}
    rules = duckhui.rules(SALES, top_k=2, group_by="nullif(store, 'South')", **columns)
    assert "1. (no value): Coffee" in duckhui.charts.rules(rules).to_json(validate=False)


@pytest.mark.slow
@pytest.mark.parametrize("command", [["mine"], ["windows", *WEEKS], ["changes", *WEEKS]])
@pytest.mark.parametrize(
    ("measure", "amount"), [("average", "average earnings"), ("support", "baskets")]
)
def test_a_report_shows_what_its_rows_rank_by(report, command, measure, amount):
    page = report(command[0], SALES, *COLUMNS, *command[1:], "--measure", measure, "--top-k", "3")
    assert f"tops the list by {amount}: " in page
    assert amount in texts(re.search("<svg.*</svg>", page, re.S)[0])


def test_a_file_without_amounts_ranks_by_baskets(run):  # noqa: F811
    write("basket,item", "1,a", "1,a", "1,a", "1,a", "1,b", "2,b", "2,c", "3,b", "3,c")
    out, err = run("mine", "own.csv", "--min-support", "1", "--min-length", "2")
    assert "--measure support" in err
    assert [line.split() for line in out.splitlines()] == [
        ["itemset", "support", "lift"],
        ["b", "+", "c", "2", "1.0"],
        ["a", "+", "b", "1", "1.0"],
    ]
