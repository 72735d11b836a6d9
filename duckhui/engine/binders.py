"""Two ways to answer the planner's questions: from Python, and from inside a query being bound."""

from typing import Any

from duckdb import DuckDBPyConnection

from duckhui.engine.connections import cursor_of, number_of
from duckhui.plan.binder import Settings
from duckhui.runtime import interrupts


def first_row(con: DuckDBPyConnection, query: str) -> list[Any]:
    return list(con.execute(query).fetchall()[0])


class DirectBinder:
    """For a connection that is free to run queries."""

    def __init__(self, con: DuckDBPyConnection) -> None:
        self._con, self.connection = con, number_of(con)
        self.settings = Settings(**con.execute(f"SELECT {Settings.sql()}").fetchall()[0][0])

    def describe(self, query: str, expression: str) -> str:
        no_row = f"SELECT any_value(_hui_row) AS _hui_row FROM ({query}) _hui_row WHERE false"
        # Unlike `execute`, `sql` leaves an open transaction whole if a name is wrong.
        return str(self._con.sql(f"SELECT {expression} FROM ({no_row})").fetchall()[0][0])

    def ask(self, query: str) -> list[Any]:
        return first_row(self._con, query)


class UnboundError(Exception):
    """Planning must wait until DuckDB has bound this query."""

    def __init__(self, query: str, expression: str) -> None:
        self.query, self.expression = query, expression


class StagedBinder:
    """For a connection that is busy binding a macro, and so cannot be asked anything.

    A question about types ends the planning. `macros.py` has DuckDB bind the query in question,
    and then plans again from the start, with the answers so far.
    """

    def __init__(self, settings: Settings, connection: int, answers: list[Any]) -> None:
        self.settings, self.connection, self.answers = settings, connection, answers
        self._asked = 0

    def describe(self, query: str, expression: str) -> str:
        if self._asked == len(self.answers):
            raise UnboundError(query, expression)
        return str(self._next_answer())

    def ask(self, query: str) -> list[Any]:
        if self._asked == len(self.answers):
            # Access settings belong to the database, so they hold for this cursor too.
            with cursor_of(self.connection, self.settings) as cursor, interrupts.as_keyboard():
                self.answers.append(first_row(cursor, query))
        return list(self._next_answer())

    def _next_answer(self) -> Any:
        self._asked += 1
        return self.answers[self._asked - 1]
