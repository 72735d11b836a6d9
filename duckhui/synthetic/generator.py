"""Generated sales, for tests and benchmarks."""

import datetime
from os import PathLike
from pathlib import Path

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckhui.engine import calls
from duckhui.engine.quoting import identifier, literal
from duckhui.files.replacing import replacing
from duckhui.request import checked, checks


def generate(
    destination: str | PathLike[str] | None = None,
    *,
    baskets: int = 100_000,
    basket_length: float = 10,
    pattern_length: float = 4,
    items: int = 1000,
    patterns: int = 2000,
    max_quantity: int = 5,
    start: str | datetime.date | None = None,
    days: float = 365,
    seed: int = 0,
    con: DuckDBPyConnection | None = None,
) -> DuckDBPyRelation:
    """Baskets in the style of IBM Quest: basket, item, quantity, profit, utility.

    The papers' T, I, D and N are `basket_length`, `pattern_length`, `baskets` and `items`. With
    `start`, a column `ts` spreads the baskets evenly over `days`. `destination` is a Parquet file
    or a new table, and the lines are streamed to it. The same seed gives the same lines.
    """
    from duckhui.synthetic.quest import (  # Imports Arrow, which connecting does not need.
        Shape,
        stream_lines,
    )

    shape = Shape(
        baskets=checked("baskets", checks.count, baskets),
        basket_length=float(checked("basket_length", checks.amount, basket_length)),
        pattern_length=float(checked("pattern_length", checks.amount, pattern_length)),
        items=checked("items", checks.count, items),
        patterns=checked("patterns", checks.count, patterns),
        max_quantity=checked("max_quantity", checks.count, max_quantity),
    )
    ts = ""
    if start is not None:
        first = literal(checked("start", checks.moment, start))
        seconds = f"(basket - 1) * {float(checked('days', checks.amount, days) * 86_400)}::DOUBLE"
        ts = f", {first}::TIMESTAMP + to_seconds(floor({seconds} / {shape.baskets})) AS ts"
    con = con or calls.default_connection()
    lines = stream_lines(shape, abs(seed))
    with calls.own_errors(), calls.as_view(con, "lines", lines) as view:
        query = f"SELECT *, quantity::BIGINT * profit AS utility{ts} FROM {view}"
        if destination is None:
            return calls.held_rows(con, query)
        if isinstance(destination, str) and not destination.lower().endswith(".parquet"):
            table = ".".join(map(identifier, destination.split(".")))
            con.execute(f"CREATE TABLE {table} AS {query}").fetchall()
            return con.sql(f"FROM {table}")
        with replacing(Path(destination)) as draft:
            con.execute(f"COPY ({query}) TO {literal(str(draft))} (FORMAT parquet)").fetchall()
        return con.read_parquet(str(destination))
