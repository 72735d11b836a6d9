"""duckhui's SQL functions through SQLAlchemy. For Superset, put the listener in superset_config.py."""

from duckdb_engine import ConnectionWrapper
from sqlalchemy import create_engine, event, text
from sqlalchemy.engine import Engine

import duckhui


@event.listens_for(Engine, "connect")
def add_duckhui(connection, _):
    if isinstance(connection, ConnectionWrapper):
        # The wrapper hides DuckDB's connection, but execute() returns it.
        duckhui.register(connection.execute("SET enable_progress_bar = false"))


with create_engine("duckdb:///:memory:").begin() as connection:
    connection.execute(text("CREATE TABLE sales (basket INT, item TEXT, utility INT)"))
    connection.execute(text("INSERT INTO sales VALUES (1, 'tea', 4), (1, 'scone', 3)"))
    query = text("SELECT itemset, utility FROM hui_mine('sales', top_k := :k)")
    print(connection.execute(query, {"k": 1}).all())
