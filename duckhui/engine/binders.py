"""Answering the planner's questions in a call from Python. For macros, see `probe.py`."""

from typing import Any

from duckdb import DuckDBPyConnection

from duckhui.engine import spills
from duckhui.engine.connections import number_of
from duckhui.plan.binder import Settings


def first_row(con: DuckDBPyConnection, query: str) -> list[Any]:
    return list(con.execute(query).fetchall()[0])


class DirectBinder:
    """For a connection that is free to run queries."""

    def __init__(self, con: DuckDBPyConnection) -> None:
        self._con, self.connection = con, number_of(con)
        spills.close_all_of(self.connection)
        self.settings = Settings(**con.execute(f"SELECT {Settings.sql()}").fetchall()[0][0])

    def describe(self, query: str, expression: str) -> str:
        no_row = f"SELECT any_value(_hui_row) AS _hui_row FROM ({query}) _hui_row WHERE false"
        # Unlike `execute`, `sql` leaves an open transaction whole if a name is wrong.
        return str(self._con.sql(f"SELECT {expression} FROM ({no_row})").fetchall()[0][0])

    def ask(self, query: str) -> list[Any]:
        return first_row(self._con, query)
