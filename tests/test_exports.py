"""From an export to a result: roles from the header, layouts, and notes on a misread shape."""
# ruff: noqa: F811

import json
import re
import shlex
from pathlib import Path

import duckdb
import pytest
import xlsxwriter
from test_cli import run  # noqa: F401

import duckhui
from duckhui.cli import roles
from duckhui.cli.flags import as_flags

PAIR = ["--min-length", 2, "--max-length", 2, "--top-k", 1, "--format", "json"]
LINES = [(1, "tea", 1), (1, "jam, red", 1), (2, "tea", 1)]


def chosen(header, *rows, **given):
    """Rows that are not given hold ones."""
    names = header.split(",")
    cells = [row.split(",") for row in rows] or [["1"] * len(names)] * 2
    values = ", ".join(f"({', '.join(map(repr, row))})" for row in cells)
    quoted = ", ".join(f'"{name}"' for name in names)
    return as_flags(
        roles.from_header(duckdb.sql(f"FROM (VALUES {values}) t({quoted})"), "hui_mine", given)
    )


@pytest.mark.parametrize(
    ("header", "flags"),
    [
        ("basket,item,utility,Sales,Order ID", ""),
        ("InvoiceNo,StockCode,Description,Quantity,UnitPrice,CustomerID",
         "--basket InvoiceNo --item StockCode --label Description --utility 'Quantity * UnitPrice'"),
        ("Row ID,Order ID,Product Name,Profit,Sales (EUR),Quantity",
         "--basket 'Order ID' --item 'Product Name' --utility 'Sales (EUR)'"),
        ("Receipt #,Store,Item,Qty,Unit price",
         """--basket 'Receipt #' --basket Store --item Item --utility 'Qty * "Unit price"'"""),
        ("id,Goods,Customer ID,Year", "--basket id --item Goods --utility 1 --measure support"),
        ("Name,Total,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Receipt Number",
         """--basket Name --item 'Lineitem name' --utility '"Lineitem quantity" * "Lineitem price"'"""),
        ("Item,Qty,Price Point Name,Gross Sales,Net Sales,Transaction ID",
         "--basket 'Transaction ID' --item Item --utility 'Net Sales'"),
        ("order-id,order-item-id,sku,quantity-purchased,item-price",
         "--basket order-id --item sku --utility item-price"),
        ("Item Name,Quantity,Price,Item Total,Transaction ID,Listing ID,Order ID",
         "--basket 'Order ID' --item 'Listing ID' --label 'Item Name' --utility 'Item Total'"),
    ],
)  # fmt: skip
def test_one_reading_is_chosen_and_printed(capsys, header, flags):
    assert chosen(header) == flags
    printed = capsys.readouterr().err
    assert all(word in printed for word in shlex.split(flags))
    assert bool(printed) == bool(flags)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("Order ID,Invoice,Item,Sales", "add --basket 'Order ID' or --basket Invoice. .*--utility Sales"),
        ("Order,SKU,Product ID,Sales", "add --item SKU or --item 'Product ID'"),
        ("Order,Item,Net Sales,Gross Sales", "--utility 'Net Sales' or --utility 'Gross Sales'"),
        ("Order,Item,Amount,Price", r"--utility Amount or --utility 'Amount \* Price'"),
        ("Order,Item,Umsatz", "--utility Umsatz or --utility 1"),
        ("Bon,Item,Sales", r"add --basket COLUMN \(one of Bon, Item, Sales\)"),
        ("Apple,Bread", "--layout wide"),
    ],
)  # fmt: skip
def test_other_headers_are_refused_with_flags_to_paste(header, message):
    with pytest.raises(duckhui.OptionError, match=message):
        chosen(header)


def test_the_first_values_count_too():
    assert "--item Product " in chosen("Order,SKU,Product", "1,a,Tea", "1,,Jam")
    assert "--label" not in chosen("Order,SKU,Name", "1,a,Ann", "2,a,Bob")
    with pytest.raises(duckhui.OptionError, match="--basket COLUMN"):
        chosen("id,Item", "1,tea", "2,jam")
    timed = "basket,item,utility,Date,Time", "1,a,1,2024-01-31,9:30"
    assert chosen(*timed, slide="1 day") == "--ts 'Date + Time'"
    assert chosen(*timed, slide="100") == chosen(*timed, slide="1 day", ts="Date") == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Order,Item No,Description 1,1,Tea 1,2,Bun 2,1,Jam", "'Item No' or --item Description"),
        ("Order,Item,Description 1,1,Tea 1,2,Bun 2,1,Jam", "--item Item or --item Description"),
        ("Order,Item ID,Product 1,7,Tea 2,8,Tea", "--label Product or --item Product"),
        ("Order,Product,Menge,Price 1,Tea,10,4.5", r"Price or --utility 'Menge \* Price'"),
        ("Order,Product,Price,Summe 1,Tea,4.5,13.5", "Price' or --utility Summe"),
        ("Order,Product,Price,Kg 1,Tea,4,0.5 1,Bun,3,0", r"Price or --utility 'Kg \* Price'"),
        ("Invoice,Location,Product 1,A1,Tea 1,B7,Jam", "Invoice or --basket Invoice --basket Loc"),
        ("Order,Product,Total 1,Tea,9 1,Bun,9 2,Tea,7 2,Jam,7", "--utility Total or --utility 1"),
        ("Store,Order,Product A,1,Tea B,1,Jam", "Order or --basket Order --basket Store"),
        ("Date,Bill,Product 1.5.24,1,Tea 2.5.24,1,Jam", "Bill or --basket Bill --basket Date"),
        ("Date,Bill,Product 1.5.24T9:00,1,Tea 2.5.24T9:00,1,Jam", "--basket Date::DATE"),
    ],
)
def test_values_that_belie_a_name_are_a_doubt(text, message):
    with pytest.raises(duckhui.OptionError, match=message):
        chosen(*re.split(r" (?=\d|[AB],)", text))


@pytest.mark.parametrize(
    ("text", "utility"),
    [
        ("Order,Product,Qty,Price,Total Price 1,Tea,1,4,10 1,Bun,2,3,10 2,Tea,1,4,7 2,Bun,1,3,7", "'Qty * Price'"),
        ("Order,Product,Qty,Price,Sale 1,Tea,1,4,0 1,Bun,2,3,1", "'Qty * Price'"),
        ("Order,Product,Sales,Date 1,Tea,4,1.5.24T9:00 1,Bun,3,1.5.24T9:01", "Sales"),
    ],
)  # fmt: skip
def test_amounts_that_are_not_a_lines_are_passed_over(text, utility):
    assert chosen(*re.split(r" (?=\d)", text)).endswith(f"--utility {utility}")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_several_files_are_one_source(run, kind):
    for name, product in (("a", "tea"), ("b", "jam")):
        duckdb.sql(
            f"COPY (SELECT 1 AS order_id, '{product}' AS product, 2 AS sales) TO '{name}.{kind}'"
        )
    files = [f"a.{kind}", f"b.{kind}"]
    out, err = run("mine", *files, *PAIR)
    assert err == "From the header: --basket order_id --item product --utility sales\n"
    assert json.loads(out)[0]["utility"] == 4
    assert "is the input" in run("mine", *files, "-o", files[1], status=1).err
    assert "in quotes" in run("mine", files[0], "--basket", "order", "id", status=2).err


@pytest.mark.slow
def test_a_misread_shape_is_pointed_out(run):
    Path("joined.csv").write_text("order,products\n1,tea;jam\n2,jam; tea\n3,tea\n")
    flags = run("mine", "joined.csv", *PAIR).err.rpartition("use: ")[2]
    assert json.loads(run("mine", "joined.csv", *shlex.split(flags), *PAIR).out)[0]["support"] == 2
    melted = "".join(f"{n},{item},{n % 2}\n" for item in "ab" for n in range(4))
    Path("melted.csv").write_text(f"basket,item,utility\n{melted}")
    assert "Every item is in every basket" in run("mine", "melted.csv", *PAIR).err


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (
            "FROM hui_mine('t', top_k := 1, min_suport := 2)",
            "min_suport; did you mean 'min_support'",
        ),
        ("FROM range(3) t(k), hui_mine('t', top_k := k)", 'constants, and "k" is a column'),
    ],
)
def test_calls_that_duckdb_refuses(run, query, message):
    assert message in run("sql", query, status=1).err


def read(tmp_path, text, layout, **options):
    (tmp_path / "sales.csv").write_text(text, "utf-8")
    return duckhui.read(tmp_path / "sales.csv", layout=layout, **options).fetchall()


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("baskets", ',,,\ntea , "jam, red",\n\ntea\n'),
        ("baskets", "Item 1;Item 2;Item 3\r\ntea;jam, red;\r\ntea;;\r\n"),
        ("baskets", '0,1\ntea,"jam, red"\ntea,NaN\n'),
        ("wide", 'tea,"jam, red",bun\nTRUE,yes,FALSE\n1,0.0,\n'),
    ],
)
def test_layouts(tmp_path, layout, text):
    assert read(tmp_path, text, layout) == LINES


def test_numbers_in_layouts(tmp_path):
    assert read(tmp_path, "1 20 \n3\n", "baskets") == [(1, 1, 1), (1, 20, 1), (2, 3, 1)]
    assert read(tmp_path, "Order No;Town;007;7\n5;Ely;2,5;0\n6;Rye;-;-1\n", "wide") == [
        (1, "007", 2.5, 5, "Ely"),
        (2, "7", -1, 6, "Rye"),
    ]


def test_names_that_might_be_no_items(tmp_path):
    assert read(tmp_path, "Date,Car key\n45306,0\n45307,1\n", "wide") == [(2, "Car key", 1, 45307)]
    assert len(read(tmp_path, "0 1 2\n3 4\n", "baskets")) == 5
    assert read(tmp_path, "May\n\ntea,jam\n", "baskets", header_row=1)[0] == (1, "tea", 1)


def test_layouts_in_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sales.xlsx") as book:
        sheets = {
            "baskets": [["tea", "jam, red"], ["tea"]],
            "wide": [["tea", "jam, red"], [True, 1], [True, 0]],
        }
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    for name in sheets:
        assert duckhui.read(tmp_path / "sales.xlsx", layout=name, sheet=name).fetchall() == LINES


@pytest.mark.parametrize(
    ("layout", "text", "message"),
    [
        ("baskets", "tea;jam, red\n", "--delimiter ',' or --delimiter ';'"),
        ("baskets", "green tea\njam\n", "--delimiter ' '"),
        ("baskets", 'tea,"jam\ntea,bun\n', "quote out of place"),
        ("baskets", "Count,Item 1,Item 2,Item 3\n1,tea,,\n", "'Count' holds no items"),
        ("wide", "tea,jam\n1,0\nsome,1\n", "'tea' has amounts and also 'some'"),
        ("wide", "tea,Total\n1,1\n", "'Total' may be no item"),
        ("wide", "Bon,tea\n" + "".join(f"{n},1\n" for n in range(9)), "'Bon' may be no item"),
        ("baskets", "Sales of May\n\ntea,jam\n", "may be a title.*--header-row 1"),
        ("baskets", "# Shop, May\n# Ann\ntea,jam\n", "may be a title.*--header-row 2"),
        ("wide", "Order,tea\n1,2\nTotal,2\n", "holds totals"),
        ("wide", "tea,jam\n" + "1,1\n" * 4 + "4,4\n", "holds totals"),
        ("wide", "tea,jam,Total Amount\n2,0,5\n0,3,7\n", "'Total Amount' may be no item"),
        ("wide", "Medjool date,tea\n0,1\n3,0\n", "'Medjool date' may be an item"),
        ("wide", "tea,jam,Age\n1,0,34\n0,1,51\n", "'Age' may be no item"),
        ("baskets", "a,b,c\n" + "TRUE,FALSE,TRUE\n" * 3, "use the layout wide"),
        ("baskets", "Order,Item\n" + "1,tea\n" * 30, "a table with the header Order, Item"),
        ("baskets", "1,tea\n2,tea,jam\n3,bun\n4,tea\n", "numbers the baskets"),
        ("wide", "a,b\ntea,jam\n", "No column holds"),
        ("long", "a,b\n", "layout must be"),
    ],
)
def test_doubts_in_layouts(tmp_path, layout, text, message):
    with pytest.raises(duckhui.Error, match=message):
        read(tmp_path, text, layout)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "flags", "pair", "support"),
    [
        ("groceries_basket_per_line.csv", ["--layout", "baskets"], ["other vegetables", "whole milk"], 736),
        ("groceries_gbk.csv", [], ["全脂牛奶", "其他蔬菜"], 736),
        ("one_hot.csv", ["--layout", "wide"], ["Chocolate", "Milk"], 211),
        ("bakery_no_prices.csv", [], ["Bread", "Coffee"], 852),
    ],
)  # fmt: skip
def test_public_baskets(run, data, name, flags, pair, support):
    out, err = run("mine", data / "exports" / name, *flags, *PAIR)
    assert [(row["itemset"], row["support"]) for row in json.loads(out)] == [(pair, support)]
    assert "no amounts" in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "basket"),
    [
        ("online_retail.csv.gz", "InvoiceNo"),
        ("superstore_semicolon_decimal_comma.csv", "'Order ID'"),
        ("shopify_orders_export.csv", "Name"),
        ("bakery_no_prices.csv", "Transaction"),
    ],
)
def test_public_exports_need_no_flags(run, data, name, basket):
    assert f"--basket {basket}" in run("bundles", data / "exports" / name, "-o", "report.html").err
    assert Path("report.html").stat().st_size


def test_postage_is_pointed_out_with_the_flag_that_drops_it(run):
    lines = "".join(f"{n},Tea,3\n{n},Web postage,5\n{n},Delivery van toy,1\n" for n in range(2))
    Path("orders.csv").write_text(f"basket,item,utility\n{lines}")
    flags = shlex.split(run("mine", "orders.csv", "--top-k", 3).err.rpartition("add: ")[2])
    assert flags == ["--excluding", "Web postage"]
    assert run("mine", "orders.csv", "--top-k", 3, *flags).err == ""


@pytest.mark.slow
def test_what_the_command_says_of_a_file_of_quantities(run):
    Path("wide.csv").write_text("Order No,tea,jam\n5,2,1\n6,1,0\n")
    assert "are no items: Order No" in run("mine", "wide.csv", "--layout", "wide").err
    Path("units.csv").write_text("Order,Product,Qty\n1,tea,2\n1,jam,1\n")
    run("mine", "units.csv", "--top-k", 2, "-o", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert "Total units" in page
    assert "Top 2 combinations" in page
    flags = "--slide", 1, "--width", 1, "--algorithm", "thui"
    assert "needs --min-utility" in run("windows", "units.csv", *flags, status=1).err
