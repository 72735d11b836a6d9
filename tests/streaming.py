"""What the tests of streams share."""

from datetime import date, timedelta

import shop

COLUMNS = "basket INTEGER, item VARCHAR, utility DECIMAL(9, 2), ts DATE, store INTEGER"
DAILY = {"ts": "ts", "slide": "1 day", "width": "3 days"}
FIRST_DAY = date(2024, 2, 25)


def day(number):
    return FIRST_DAY + timedelta(days=number)


def rows(con, query):
    return sorted(con.execute(query).fetchall(), key=repr)


def assert_current(con, options, source="sales", where="true"):
    for view, function in (("itemsets", "hui_windows"), ("changes", "hui_changes")):
        stored = rows(con, f"SELECT * EXCLUDE (itemset_id, name) FROM s.{view} WHERE {where}")
        assert stored == rows(con, f"{shop.call(function, source, **options)} WHERE {where}")


def refresh(con, **options):
    query = "CALL" + shop.call("hui_refresh", "s", **options).removeprefix("FROM")
    return con.execute(query).fetchall()[0][2:5]
