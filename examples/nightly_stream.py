"""A stream that a nightly job keeps current, and a dashboard that reads it without duckhui."""

import tempfile
from pathlib import Path

import duckdb

import duckhui

with tempfile.TemporaryDirectory() as folder:
    shop, board = str(Path(folder, "shop.duckdb")), str(Path(folder, "board.duckdb"))

    # Once.
    with duckhui.connect(shop) as con:
        con.execute("CREATE TABLE sales AS FROM 'sales.csv' WHERE sold_at < '2024-05-20'")
        duckhui.create_stream(
            "weekly", "sales", con=con, basket="order_id", item="name", utility="qty * price",
            ts="sold_at", slide="1 week", width="2 weeks", top_k=2, min_length=2,
        )  # fmt: skip

    # Every night.
    with duckhui.connect(shop) as con:
        con.execute("INSERT INTO sales FROM 'sales.csv' WHERE sold_at >= '2024-05-20'")
        duckhui.refresh("weekly", con=con)
        duckhui.publish("weekly", board, con=con)

    # The dashboard.
    with duckdb.connect(board, read_only=True) as con:
        con.sql("SELECT window_start, name, utility FROM latest ORDER BY utility DESC").show()
