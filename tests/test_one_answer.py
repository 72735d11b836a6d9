"""One CSV file gives one answer, through every interface."""

import pytest

import duckhui

HEADER = "basket,item,utility\n"
TIMED = """basket,item,utility,Date,Time
1,tea,5,2024-01-01,09:30:00
2,jam,7,2024-01-02,9:05
3,tea,4,2024-01-08,23:59:59
"""


def python(con, path, **options):
    return duckhui.mine(path, con=con, **options)


def sql(con, path, **options):
    keywords = ", ".join(f"{name} := {value!r}" for name, value in options.items())
    return con.sql(f"FROM hui_mine('{path}', {keywords})")


def index(con, path, **options):
    duckhui.create_index("stored", str(path), con=con)
    return duckhui.mine_index("stored", con=con, **options)


def stream(con, path, **options):
    duckhui.create_stream("stored", str(path), con=con, slide=3, width=3, **options)
    return con.sql("FROM stored.itemsets")


def saved(tmp_path, text, name="sales.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


everywhere = pytest.mark.parametrize("interface", [python, sql, index, stream])


@everywhere
@pytest.mark.parametrize(
    ("first", "second", "item"),
    [
        ("tea", "tea ", "tea"),
        ("thé vert", "\u00a0the\u0301\u00a0vert", "thé vert"),
        ("8", " 8", 8),
    ],
)
def test_unseen_differences_make_no_second_item(con, tmp_path, interface, first, second, item):
    path = saved(tmp_path, f"{HEADER}1,{first},5\n2,{second},5\n3,9,7\n")
    assert interface(con, path, top_k=1).select("itemset, utility").fetchall() == [([item], 10)]


@everywhere
@pytest.mark.parametrize(
    ("item", "message"), [("  ", "is NULL in 1 row"), ("4.00638E+12", "spreadsheet has rounded")]
)
def test_lost_ids_are_refused(con, tmp_path, interface, item, message):
    with pytest.raises(Exception, match=message):
        interface(con, saved(tmp_path, f"{HEADER}1,{item},5\n2,tea,5\n"), top_k=1).fetchall()


@pytest.mark.parametrize("interface", [python, sql])
@pytest.mark.parametrize(
    ("cell", "item"),
    [('"Big" mug', '"Big" mug'), ('"a\tb ""c"""', 'a\tb "c"'), ('9" pan', '9" pan')],
)
def test_quotes_in_a_tsv_file(con, tmp_path, interface, cell, item):
    text = HEADER.replace(",", "\t") + "1\ttea\t0\n" * 30_000 + f"2\t{cell}\t5\n"
    best = interface(con, saved(tmp_path, text, "sales.tsv"), top_k=1)
    assert best.select("itemset, utility").fetchall() == [([item], 5)]


@pytest.mark.parametrize("interface", [python, sql])
@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("dayname(Date)", [("Monday", 9), ("Tuesday", 7)]),
        ("hour(Time)", [(9, 7), (23, 4)]),
        ("hour(Date + Time)", [(9, 7), (23, 4)]),
        ("left(Date, 7)", [("2024-01", 9)]),
    ],
)
def test_groups_from_dates(con, tmp_path, interface, group, expected):
    best = interface(con, saved(tmp_path, TIMED), top_k=1, group_by=group)
    assert sorted(best.select("#1, utility").fetchall()) == expected


def test_a_date_and_a_time_in_two_columns(con, tmp_path):
    options = {"ts": "Date + Time", "slide": "1 week", "width": "1 week", "top_k": 1}
    path = saved(tmp_path, TIMED)
    keywords = ", ".join(f"{name} := {value!r}" for name, value in options.items())
    american = TIMED.replace("2024-01-08,23:59:59", "Jan 8 2024,11:59 PM")
    for result in (
        con.sql(f"FROM hui_windows('{path}', {keywords})"),
        duckhui.windows(path, con=con, **options),
        duckhui.windows(saved(tmp_path, american, "us.csv"), con=con, **options),
    ):
        assert sorted(result.select("day(window_start), utility").fetchall()) == [(1, 7), (8, 4)]


def test_baskets_are_counted_in_one_order(con, tmp_path):
    path = saved(tmp_path, f"{HEADER}007,a,1\n9,b,1\n10,c,1\n")
    for result in (
        con.sql(f"FROM hui_windows('{path}', slide := 1, width := 1, top_k := 1)"),
        duckhui.windows(path, con=con, slide=1, width=1, top_k=1),
    ):
        assert result.order("window_start").select("itemset[1]").fetchall() == [
            ("a",),
            ("b",),
            ("c",),
        ]
