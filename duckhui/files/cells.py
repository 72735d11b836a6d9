"""One column of text, and the conversion of its distinct values by SQL."""

from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import literal
from duckhui.files.delimited import file_literal
from duckhui.plan.input.cells import tidy

BLANKS = ("na", "n/a", "#n/a", "null", "none", "nan", "-")


class Converted(NamedTuple):
    """A column's SQL, and what that needs after the FROM."""

    sql: str
    join: str = ""


class Cells:
    """SQL sees each distinct value as `text`, trimmed and in one Unicode form, or NULL if empty."""

    def __init__(
        self, con: DuckDBPyConnection, name: str, rows: str, column: str, folder: Path
    ) -> None:
        """`column` holds the cells in the relation `rows`, and `name` is the user's for it."""
        self.name, self._con, self._column, self._folder = name, con, column, folder
        distinct = f"SELECT DISTINCT {column} AS raw FROM {rows} WHERE raw IS NOT NULL"
        con.execute(
            f"CREATE TABLE {column}_cells AS SELECT raw, {tidy('raw')} AS text FROM ({distinct})"
        )
        # `value` is NULL also where a word stands for a missing number or date.
        value = f"CASE WHEN lower(text) NOT IN ({', '.join(map(literal, BLANKS))}) THEN text END"
        self._values = f"(SELECT *, {value} AS value FROM {column}_cells)"

    def summary(self, aggregate: str) -> Any:
        return self._con.sql(f"SELECT {aggregate} FROM {self._values}").fetchall()[0][0]

    def example(self, condition: str, of: str = "value") -> str | None:
        """A value that meets the condition, if there is one."""
        rows = self._con.sql(
            f"SELECT {of} FROM {self._values} WHERE {of} IS NOT NULL AND ({condition}) LIMIT 1"
        ).fetchall()
        return rows[0][0] if rows else None

    def convert(self, expression: str) -> Converted:
        """A cast, and a file to look up the values that a cast would get wrong."""
        type_ = str(self._con.sql(f"SELECT {expression} FROM {self._values}").types[0])
        cast = f"TRY_CAST({{}} AS {type_})"
        if "TIME ZONE" in type_:  # This cast goes by the settings of the connection.
            cast = f"NULL::{type_}"
        differs = f"({expression}) IS DISTINCT FROM {cast.format('raw')}"
        if self.example(differs, of="raw") is None:
            return Converted(cast.format(self._column))
        # As bytes, so that no default collation can equate two cells.
        odd, path = f"{self._column}_odd", self._folder / f"{self._column}_odd.parquet"
        listed = (
            f"SELECT encode(raw) AS cell, {expression} AS value FROM {self._values} WHERE {differs}"
        )
        self._con.execute(f"COPY ({listed}) TO {literal(str(path))}")
        return Converted(
            f"CASE WHEN {odd}.cell IS NULL THEN {cast.format(self._column)} ELSE {odd}.value END",
            f" LEFT JOIN read_parquet({file_literal(path)}) AS {odd} ON encode({self._column}) = {odd}.cell",
        )
