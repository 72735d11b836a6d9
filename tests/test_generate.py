import pytest

import duckhui


def test_shape(con):
    duckhui.generate(
        "sales", baskets=30_000, basket_length=12, items=500, start="2024-01-01", days=10, con=con
    )
    facts = con.execute("""
        SELECT count(DISTINCT basket), count(*) / 30000, count(*) = count(DISTINCT (basket, item)),
            min(item) >= 1 AND max(item) <= 500, min(quantity), max(quantity),
            median(profit) < avg(profit), bool_and(utility = quantity * profit),
            min(ts)::VARCHAR, max(ts)::DATE::VARCHAR
        FROM sales
    """).fetchall()[0]
    assert facts == (
        30_000,
        pytest.approx(12, rel=0.05),
        True,
        True,
        1,
        5,
        True,
        True,
        "2024-01-01 00:00:00",
        "2024-01-10",
    )
    assert duckhui.mine("sales", con=con, min_support=50, min_length=4, min_lift=100).fetchall()


def test_the_seed_decides_the_lines(con, tmp_path):
    in_file = duckhui.generate(tmp_path / "sales.parquet", baskets=500, seed=1, con=con).fetchall()
    assert in_file == duckhui.generate(baskets=500, seed=1).fetchall()
    assert in_file != duckhui.generate(baskets=500, seed=2).fetchall()


def test_refusals(con):
    con.execute("CREATE TABLE sales (kept INTEGER)")
    with pytest.raises(duckhui.Error, match="already exists"):
        duckhui.generate("sales", baskets=5, con=con)
    with pytest.raises(duckhui.OptionError, match="items must be a whole number"):
        duckhui.generate(items=0)
