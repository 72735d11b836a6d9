"""Files as people save them read as the clean file does, or say what is in doubt."""

import gzip
import tempfile
from datetime import date, datetime, time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import duckhui
from duckhui.files import text as text_files

CLEAN = """order,item,qty,price,day
1,007,2,1234.5,2024-01-15
1,Crème,1,2.5,2024-01-15
2,7,-1,3,2024-02-03
"""
ROWS = [
    (1, "007", 2, 1234.5, date(2024, 1, 15)),
    (1, "Crème", 1, 2.5, date(2024, 1, 15)),
    (2, "7", -1, 3, date(2024, 2, 3)),
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
COLUMNS = {"basket": "order", "item": "item", "utility": "qty * price"}


def dated(first, second):
    return CLEAN.replace("2024-01-15", first).replace("2024-02-03", second)


def saved(tmp_path, content, name="sales.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("è", "e\u0300"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("order,item", "ORDER , Item"),
        "Sales of 2024\n\n" + CLEAN,
        "Sales of 2024,,,,\nExported,2024-03-01,,,\n,,,,\n" + CLEAN,
        "sep=;\n" + EUROPEAN,
        CLEAN.replace("\n2,", "\n  \n,,,,\n2,"),
        EUROPEAN,
        EUROPEAN.replace("1234,5", "1.234,50 €"),
        EUROPEAN.replace("1234,5", "1\u00a0234,5"),
        CLEAN.replace("1234.5", '"$1,234.50"'),
        CLEAN.replace("1234.5", "1.2345E+03"),
        CLEAN.replace("-1,", "(1),"),
        CLEAN.replace("-1,", "1-,"),
        CLEAN.replace("-1,", "\u22121,"),
        dated("15/01/2024", "03/02/2024"),
        dated("1/15/2024", "2/3/2024"),
        dated("15.01.24", "03.02.24"),
        dated("2024/01/15", "2024/02/03"),
        dated("15 Jan 2024", "3-Feb-24"),
        dated('"January 15, 2024"', '"Feb 3, 2024"'),
    ],
)
def test_saved_variants(tmp_path, content):
    assert duckhui.read(saved(tmp_path, content)).fetchall() == ROWS


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["sůl", "sál"]),
        ("cp1251", ["чай", "хлеб", "молоко"]),
        ("cp1252", ["£5 voucher", "tea"]),
        ("cp1252", ["Jalapeño", "Bob\u2019s"]),
        ("cp850", ["Café", "Müsli", "Crème"]),
        ("cp932", ["お茶", "パン", "牛乳"]),
        ("gbk", ["茶叶", "面包", "牛奶"]),
        ("utf-16-le", ["Kočka", "pes"]),
        ("utf-16-be", ["Kočka", "Café"]),
        ("utf-32", ["Kočka"]),
        ("utf-8", ["+AGE-", "~{ab~}"]),
        ("cp1250", ["tea"] * 40_000 + ["sůl", "sál"]),
    ],
)
def test_encodings(tmp_path, encoding, names):
    text = "basket,item,utility\n" + "".join(f"1,{name},2\n" for name in names)
    read = duckhui.read(saved(tmp_path, text.encode(encoding)))
    assert [item for _, item, _ in read.fetchall()] == names


@pytest.mark.parametrize(("mark", "option"), [("utf-8-sig", {}), ("utf-8", {"encoding": "utf-8"})])
def test_a_stray_byte_is_an_error_that_names_the_line(tmp_path, mark, option):
    content = "basket,item,utility\r\n1,Café,2\r\n".encode(mark) + b"2,Caf\xe9,3\r\n"
    with pytest.raises(duckhui.DataError, match="line 3 has the byte 0xe9"):
        duckhui.read(saved(tmp_path, content), **option)


@pytest.mark.parametrize(("codec", "suffix"), [("zstd", "zst"), ("gzip", "gz")])
def test_compressed_files_are_read_whole_or_refused(tmp_path, codec, suffix):
    packed = pa.compress(CLEAN.encode(), codec, asbytes=True)
    assert duckhui.read(saved(tmp_path, packed, f"sales.csv.{suffix}")).fetchall() == ROWS
    with pytest.raises(duckhui.DataError, match="Cannot read"):
        duckhui.read(saved(tmp_path, packed[:-12], f"cut.csv.{suffix}"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_piece_may_end_anywhere(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(text_files, "_PIECE_BYTES", 5)
    content = CLEAN.replace("\n", "\r\n").encode(encoding) + b"\0" * 12
    assert duckhui.read(saved(tmp_path, content)).fetchall() == ROWS


@pytest.mark.parametrize(
    "setting", ["default_collation = 'nocase'", "enable_external_access = false"]
)
def test_a_mined_file_leaves_no_copy_whatever_the_settings(con, tmp_path, monkeypatch, setting):
    (folder := tmp_path / "temp [1]").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    con.execute(f"SET {setting}")
    path = saved(tmp_path, "basket,item,utility\n1,a ,$1\n2,A ,$2\n3,b,$4\n")
    assert duckhui.mine(path, con=con, top_k=9).sum("utility").fetchall() == [(7,)]
    with pytest.raises(duckhui.DataError, match="must hold numbers"):
        duckhui.mine(path, con=con, utility="item", top_k=1)
    assert not list(folder.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("note", ["plain", '"two\nlines"'])
def test_a_file_for_several_threads_keeps_its_rows_in_order(tmp_path, note):
    count = 900_000
    rows = "".join(f"{n};{n % 7},5;{note if n > 5000 else ''};{'x' * 25}\n" for n in range(count))
    table = duckhui.read(saved(tmp_path, f"Sales\n\nid;price;note;more\n{rows}")).to_arrow_table()
    assert table["id"].to_pylist() == list(range(count))
    assert table["price"].to_pylist() == [n % 7 + 0.5 for n in range(count)]


def test_parquet_keeps_its_names_and_its_nanosecond_times(tmp_path):
    times = pa.array([1_704_276_000_000_000_001], pa.timestamp("ns", "Europe/Prague"))
    pq.write_table(pa.table({"item": ["tea "], "ts": times}), tmp_path / "sales.parquet")
    read = duckhui.read(tmp_path / "sales.parquet", columns=["item", "ts"])
    assert read.select("item, epoch(ts::TIMESTAMPTZ)").fetchall() == [("tea ", 1_704_276_000)]


def test_empty_rows_gzip_and_globs(tmp_path):
    first, *rest = CLEAN.splitlines(keepends=True)
    saved(tmp_path, gzip.compress((first + rest[0] + "\n  \n,,,,\n").encode()), "a.csv.gz")
    saved(tmp_path, gzip.compress((first.upper() + "".join(rest[1:])).encode()), "b.csv.gz")
    best = duckhui.mine(str(tmp_path / "*.csv.gz"), top_k=1, **COLUMNS)
    assert best.select("itemset, utility").fetchall() == [(["007", "Crème"], 2471.5)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12/31/2010 8:26", "2010-12-31 08:26:00"),
        ("12/31/2010 8:26 PM", "2010-12-31 20:26:00"),
        ("2024-05-01T10:00:00.5", "2024-05-01 10:00:00.5"),
        ("2024-05-01 10:00:00 -0400", "2024-05-01 14:00:00+00"),
        ("2024-05-01T10:00:00Z", "2024-05-01 10:00:00+00"),
    ],
)
def test_times(con, tmp_path, text, expected):
    con.execute("SET TimeZone = 'UTC'")
    read = duckhui.read(saved(tmp_path, f"id,at_\n1,{text}\n"), con=con)
    assert read.select("at_::VARCHAR").fetchall() == [(expected,)]


def test_ids_stay_as_they_are(tmp_path):
    late = "basket,item,utility\n" + "1,5,1\n" * 30_000 + "C2,5,2.55\n"
    assert duckhui.read(saved(tmp_path, late)).limit(1, 30_000).fetchall() == [("C2", 5, 2.55)]
    items = ["1.1", "1.10", "1230000", "123E4"]
    path = saved(tmp_path, "basket,item,utility\n" + "".join(f"1,{item},1\n" for item in items))
    assert duckhui.mine(path, top_k=1).fetchall()[0][0] == items
    assert [row[1] for row in duckhui.read(path).fetchall()] == items


@pytest.mark.parametrize(
    ("content", "message", "option", "value"),
    [
        ("a;b\n1;1.250\n", r"1\.250.*--decimal", {"decimal": ","}, 1250),
        ("a;b\n1;1,250\n", r"1,250.*--decimal", {"decimal": ","}, 1.25),
        ('a,b\n1,"1,250"\n', r"1,250.*--decimal", {"decimal": "."}, 1250),
        (
            "a,b\n1,03/04/2024\n",
            "03/04/2024.*--date-order dmy",
            {"date_order": "mdy"},
            date(2024, 3, 4),
        ),
        ("a,b\n1,24/01/15\n", "--date-order ymd", {"date_order": "ymd"}, date(2024, 1, 15)),
    ],
)
def test_doubts_name_their_option(tmp_path, content, message, option, value):
    path = saved(tmp_path, content)
    with pytest.raises(duckhui.DataError, match=message):
        duckhui.read(path)
    assert duckhui.read(path, **option).fetchall() == [(1, value)]
    assert duckhui.mine(path, basket="a", item="a", utility="a", top_k=1).fetchall()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN.replace("2.5", "about 2"), "'price' must hold numbers, but it has 'about 2'"),
        (CLEAN.replace("2.5", "n/a"), "is NULL in 1 row"),
        (CLEAN.replace("2.5", '"2,5"'), "mixes decimal marks"),
        (CLEAN.replace("2.5", "€2.5").replace(",3,", ",$3,"), "mixes currencies"),
        (CLEAN.replace("Crème", "Tea, green"), "more fields than the header"),
        (CLEAN.replace("007", "4.00638E+12"), "spreadsheet has rounded"),
        (CLEAN.replace("day", "Price"), "Two columns are named"),
        (CLEAN + "Total,,2,1240,\n", "item .* is NULL in 1 row"),
        (dated("15/01/2024", "01/15/2024"), "dates written in one way"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    ts = {"ts": "day"} if "Price" not in content else {}
    with pytest.raises(duckhui.Error, match=message):
        duckhui.windows(saved(tmp_path, content), slide=1, width=1, top_k=1, **COLUMNS, **ts)


def workbook(tmp_path, **sheets):
    with xlsxwriter.Workbook(tmp_path / "sales.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, start=1):
                sheet.write_row(number, 1, row)
    return tmp_path / "sales.xlsx"


def test_workbooks(tmp_path):
    table = [["Sales of 2024"], [], CLEAN.split()[0].split(","), *ROWS]
    path = workbook(tmp_path, Notes=[["Read me"]], Sales=table)
    assert duckhui.read(path).fetchall() == [
        (*row[:4], datetime(2024, row[4].month, row[4].day)) for row in ROWS
    ]
    path = workbook(tmp_path, May=table, June=table[:4])
    with pytest.raises(duckhui.DataError, match="--sheet"):
        duckhui.mine(path, top_k=1, **COLUMNS)
    assert len(duckhui.read(path, sheet="June").fetchall()) == 1


def test_words_among_a_workbooks_numbers(tmp_path):
    rows = [["basket", "item", "utility", "store"], [1, 7, 1, 1], [2, "NA", 2, "None"]]
    best = duckhui.mine(workbook(tmp_path, Sales=rows), top_k=1, group_by="store")
    assert sorted(best.select("store, itemset").fetchall()) == [("1", ["7"]), ("None", ["NA"])]
    with pytest.raises(duckhui.DataError, match="must hold numbers, but it has 'TRUE'"):
        duckhui.mine(workbook(tmp_path, Sales=[*rows, [3, 7, True, 1]]), top_k=1)


@pytest.mark.parametrize("error", ["#NAME?", "#DIV/0!"])
def test_a_workbook_with_a_title_a_note_and_an_error(tmp_path, error):
    with xlsxwriter.Workbook(tmp_path / "sales.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Sales")
        sheet.write_row("B3", ["basket", "item", "utility", "check", "Date", "Time"])
        for row in (4, 5):
            sheet.write_row(f"B{row}", [row, "tea", 2.5, 1])
            sheet.write(f"F{row}", date(2024, 1, row), book.add_format({"num_format": "d/m/yy"}))
            sheet.write(f"G{row}", time(9, 30), book.add_format({"num_format": "hh:mm"}))
        sheet.write_formula("E5", "=oops()", None, error)
        sheet.write("K1", "Checked")
        sheet.write("J7", "Ask Ann")
    best = duckhui.mine(tmp_path / "sales.xlsx", top_k=1, group_by="hour(Date + Time)")
    assert best.select("#1, itemset, utility").fetchall() == [(9, ["tea"], 5)]
    assert duckhui.read(tmp_path / "sales.xlsx").columns[:3] == ["basket", "item", "utility"]


def test_a_workbook_id_that_turns_to_text_late(tmp_path):
    path = workbook(tmp_path, Sales=[["id", "n"], *[[536365, 0.1 + 1e-12]] * 2000, ["C536379", 1]])
    assert sorted(duckhui.read(path).distinct().fetchall()) == [
        ("536365", 0.100000000001),
        ("C536379", 1),
    ]


def test_a_workbook_number_beside_a_typed_decimal_comma(tmp_path):
    path = workbook(tmp_path, Sales=[["id", "price"], [1, 1.234], [2, "2,5"]])
    with pytest.raises(duckhui.DataError, match=r"decimal commas and also 1\.234"):
        duckhui.read(path)


def test_json_lines(tmp_path):
    lines = (
        '{"basket": 1, "item": 7, "utility": "$2"}\n{"basket": 1, "item": "007", "utility": 1.5}\n'
    )
    best = duckhui.mine(saved(tmp_path, lines, "sales.jsonl"), top_k=1)
    assert best.select("itemset, utility").fetchall() == [(["007", "7"], 3.5)]


def test_spmf_both_ways(tmp_path):
    assert duckhui.to_spmf(saved(tmp_path, CLEAN), tmp_path / "spmf.txt", **COLUMNS) == 10
    assert (tmp_path / "spmf.txt").read_text("utf-8").splitlines()[-2:] == [
        "1 3:24715:24690 25",
        "2:0:-30",
    ]
    assert duckhui.read(tmp_path / "spmf.txt").fetchall() == [
        (1, 1, 24690, "007"),
        (1, 3, 25, "Crème"),
        (2, 2, -30, "7"),
    ]
    with pytest.raises(duckhui.DataError, match="Transaction 2 is not"):
        duckhui.read(saved(tmp_path, "1 2:3:1 2\r\n1 2:3:1\r\n", "short.txt"))


def test_spmf_names_come_first_whatever_the_settings(con, tmp_path):
    con.execute("SET preserve_insertion_order = false; SET threads = 4")
    sales = (
        "(SELECT range AS basket, 'tea' AS item, range % 9 + 0.25 AS utility FROM range(300000))"
    )
    assert duckhui.to_spmf(sales, tmp_path / "spmf.txt", con=con) == 100
    assert (tmp_path / "spmf.txt").read_text().splitlines() == [
        "@CONVERTED_FROM_TEXT",
        "@ITEM=1=tea",
        "# Utilities are in units of 1e-2.",
        *(f"1:{n % 9 * 100 + 25}:{n % 9 * 100 + 25}" for n in range(300_000)),
    ]


def test_spmf_refuses_only_what_would_overflow(tmp_path):
    sales = "(SELECT range AS basket, {} AS item, 100000.25 AS utility FROM range(300))"
    with pytest.raises(duckhui.DataError, match="32 bits"):
        duckhui.to_spmf(sales.format("1"), tmp_path / "spmf.txt")
    assert not list(tmp_path.iterdir())
    assert duckhui.to_spmf(sales.format("range % 2"), tmp_path / "spmf.txt") == 100


@pytest.mark.parametrize("name", ["superstore.csv", "superstore_semicolon_decimal_comma.csv"])
@pytest.mark.parametrize(
    ("item", "threshold", "expected"),
    [("Sub-Category", 5000, (64, 797236.0444, 133)), ("Product ID", 2000, (110, 448486.0792, 274))],
)
def test_superstore(data, name, item, threshold, expected):
    found = duckhui.mine(
        data / "exports" / name,
        basket="Order ID",
        item=item,
        utility="Profit",
        min_utility=threshold,
    )
    assert found.aggregate("count(*), round(sum(utility), 4), sum(len(itemset))").fetchall() == [
        expected
    ]


def test_public_exports_mine_as_they_are(data):
    foodmart = duckhui.mine(data / "spmf/foodmart_crlf.txt", top_k=1000)
    assert foodmart.aggregate("sum(utility)").fetchall() == [(10484636,)]
    assert duckhui.mine(data / "spmf/liquor_5_decimal.txt", top_k=5).types[1] == "DOUBLE"
    timed = duckhui.windows(
        data / "spmf/ecommerce_utility_timestamps.txt", ts="ts", slide=9999, width=9999, top_k=1
    )
    assert len(timed.fetchall()) == 2
    shopify = duckhui.windows(
        data / "exports/shopify_orders_export.csv", basket="Name", item="Lineitem name", ts="Created at",
        utility='"Lineitem quantity" * "Lineitem price"', slide="1 year", width="1 year", top_k=3,
    )  # fmt: skip
    assert len(shopify.fetchall()) == 3
