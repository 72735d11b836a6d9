"""Which of a file's columns a call needs, and what for."""

import pyarrow as pa

from duckhui.files import reading
from duckhui.files.options import ReadOptions
from duckhui.plan.input.cells import Use, uses_of
from duckhui.plan.input.expressions import require_column
from duckhui.plan.input.roles import resolve_roles
from duckhui.request import Request


def read_source(request: Request, options: ReadOptions) -> pa.Table:
    """Only the columns in use, so that a doubt about another one stops nothing."""

    def uses(columns: list[str]) -> dict[str, Use]:
        found = uses_of(resolve_roles(request, columns))
        if (
            request.label is None
            and "label" in columns
            and columns[:3] == ["basket", "item", "utility"]
        ):
            found["label"] = Use.NAME  # SPMF's item names
        return {name: found[name] for name in columns if name in found}

    basket = () if isinstance(request.basket, str) else request.basket
    return reading.read_table(request.source, options, uses, [*request.roles.values(), *basket])


def read_everything(
    path: str, options: ReadOptions, columns: list[str], text: list[str]
) -> pa.Table:
    def uses(names: list[str]) -> dict[str, Use]:
        wanted = [require_column("columns", name, names) for name in columns] or names
        as_text = {require_column("text", name, names) for name in text}
        return {name: Use.NAME if name in as_text else Use.ANY for name in wanted}

    return reading.read_table(path, options, uses, [*columns, *text])
