"""One column of text, and the conversion of its distinct values by SQL."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import literal
from duckhui.plan.input.cells import tidy

_BLANKS = ("na", "n/a", "#n/a", "null", "none", "nan", "-")


class Cells:
    """SQL sees each distinct value as `text`, trimmed and in one Unicode form, or NULL if empty."""

    def __init__(self, con: DuckDBPyConnection, name: str, column: pa.ChunkedArray) -> None:
        self.name, self._con = name, con
        distinct = pc.unique(column)
        self._places = pc.index_in(column, distinct)
        con.register("raw_cells", pa.table({"raw": distinct}))
        self._texts = con.sql(f"SELECT {tidy('raw')} AS text FROM raw_cells").to_arrow_table()

    def _select(self, columns: str, rest: str = "") -> Any:
        self._con.register("cells", self._texts)
        # `value` is NULL also where a word stands for a missing number or date.
        blanks = ", ".join(map(literal, _BLANKS))
        values = f"SELECT text, CASE WHEN lower(text) NOT IN ({blanks}) THEN text END AS value FROM cells"
        return self._con.sql(f"SELECT {columns} FROM ({values}) {rest}")

    def summary(self, aggregate: str) -> Any:
        return self._select(aggregate).fetchall()[0][0]

    def example(self, condition: str, of: str = "value") -> str | None:
        """A value that meets the condition, if there is one."""
        rows = self._select(of, f"WHERE {of} IS NOT NULL AND ({condition}) LIMIT 1").fetchall()
        return rows[0][0] if rows else None

    def convert(self, expression: str) -> pa.ChunkedArray:
        return self._select(expression).to_arrow_table()[0].take(self._places)
