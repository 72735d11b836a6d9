"""The COUI paper's example, and public data with answers that other programs computed."""

import csv
import os
from pathlib import Path

import pytest
import shop

pytestmark = pytest.mark.slow


def cases(function, name="cases.csv"):
    if "DUCKHUI_DATA" not in os.environ:
        return []
    with (Path(os.environ["DUCKHUI_DATA"]) / name).open() as file:
        rows = [row for row in csv.DictReader(file) if row["function"] == function]
    return [pytest.param(row, id=f"{row['file']} {row['arguments']}") for row in rows]


def assert_answer(con, relation, case):
    summary = f"SELECT count(*), sum(utility), sum(len(itemset)) FROM {relation}"
    rows, utility, length = con.execute(summary).fetchall()[0]
    assert rows == int(case["itemsets"])
    assert utility == pytest.approx(float(case["utility_sum"]), rel=0, abs=1e-5)
    assert length == int(case.get("length_sum") or length)


def test_coui_paper(con):
    shop.load(con, shop.COUI_PAPER)
    assert shop.earnings(con, min_share=0.3) == {"B": 240, "BE": 240, "BDE": 182, "BD": 172}


@pytest.mark.parametrize("case", cases("hui_mine") + cases("hui_windows"))
def test_public_data(con, data, case):
    assert_answer(con, f"{case['function']}('{data / case['file']}', {case['arguments']})", case)


@pytest.mark.parametrize(
    "case", cases("hui_mine", "hard_cases.csv") + cases("hui_windows", "hard_cases.csv")
)
def test_top_k_among_long_baskets(con, data, case):
    con.execute(f"CREATE VIEW sales AS FROM '{data / case['file']}' WHERE {case['where']}")
    assert_answer(con, f"{case['function']}('sales', {case['arguments']})", case)
