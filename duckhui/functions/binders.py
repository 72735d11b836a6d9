"""Two ways to answer the planner's questions: from Python, and from inside a query being bound."""

from collections.abc import Callable
from typing import Any

from duckdb import DuckDBPyConnection

from duckhui.plan.binder import Columns, Settings, struct_columns
from duckhui.plan.pipeline import literal


class DirectBinder:
    """For a connection that is free to run queries."""

    def __init__(self, con: DuckDBPyConnection) -> None:
        self._con = con
        self.settings = Settings(**con.execute(f"SELECT {Settings.sql()}").fetchall()[0][0])

    def columns(self, query: str) -> Columns:
        row_type = f"SELECT typeof(any_value(_hui_row)) FROM ({query}) _hui_row WHERE false"
        return struct_columns(self._con.execute(row_type).fetchall()[0][0])

    def read_files(self, query: str) -> list[Any]:
        return list(self._con.execute(query).fetchall()[0])


class UnboundError(Exception):
    """Planning must wait until DuckDB has bound this query."""

    def __init__(self, query: str) -> None:
        self.query = query


class StagedBinder:
    """For a connection that is busy binding a macro, and so cannot be asked anything.

    A question about columns ends the planning. `macros.py` has DuckDB bind the query in question,
    and then plans again from the start, with the answers so far.
    """

    def __init__(
        self, settings: Settings, answers: list[Any], cursor: Callable[[], DuckDBPyConnection]
    ) -> None:
        self.settings, self.answers, self._cursor = settings, answers, cursor
        self._asked = 0

    def columns(self, query: str) -> Columns:
        if self._asked == len(self.answers):
            raise UnboundError(query)
        return struct_columns(self._next_answer())

    def read_files(self, query: str) -> list[Any]:
        if self._asked == len(self.answers):
            # Access settings belong to the database, so they hold for this cursor too.
            with self._cursor() as cursor:
                if self.settings.file_search_path:
                    cursor.execute(
                        f"SET file_search_path = {literal(self.settings.file_search_path)}"
                    )
                self.answers.append(list(cursor.execute(query).fetchall()[0]))
        return list(self._next_answer())

    def _next_answer(self) -> Any:
        self._asked += 1
        return self.answers[self._asked - 1]
