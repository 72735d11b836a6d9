"""Which of a file's columns a call needs, and what for."""

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckhui.files import header, reading
from duckhui.files.options import ReadOptions
from duckhui.plan.input.cells import Use, uses_of
from duckhui.plan.input.expressions import require_column
from duckhui.plan.input.roles import resolve_roles
from duckhui.request import Request


def expected_names(request: Request) -> list[str]:
    return [*request.roles.values(), *(() if isinstance(request.basket, str) else request.basket)]


def lines_for(
    files: reading.Files, request: Request, con: DuckDBPyConnection
) -> DuckDBPyRelation | pa.Table:
    """Only the columns in use, so that a doubt about another one stops nothing."""

    def uses(columns: list[str]) -> dict[str, Use]:
        found = uses_of(resolve_roles(request, columns))
        return {name: found[name] for name in columns if name in found} or {columns[0]: Use.NAME}

    return files.lazily(
        con, uses, in_order=bool(request.items)
    )  # A row's number may be its basket.


def read_everything(
    path: str, options: ReadOptions, columns: list[str], text: list[str]
) -> pa.Table:
    has_layout = options.layout in ("baskets", "wide")

    def uses(names: list[str]) -> dict[str, Use]:
        wanted = [require_column("columns", name, names) for name in columns] or names
        given = {require_column("text", name, names): Use.NAME for name in text}
        if has_layout:
            given = {"item": Use.NAME, "utility": Use.NUMBER} | given
        return {name: given.get(name, Use.ANY) for name in wanted}

    with reading.opened([path], options, [*columns, *text]) as files:
        table = files.table(uses)
    if columns:
        return table
    if has_layout and "utility" not in table.column_names:
        table = table.add_column(2, "utility", pa.repeat(1, table.num_rows))
    return table.select(
        [
            place
            for place, name in enumerate(table.column_names)
            if not header.is_unnamed(name, place) or table[place].null_count < table.num_rows
        ]
    )
