"""Which of a file's columns a call needs, and what for."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from duckhui.files import reading
from duckhui.files.options import ReadOptions
from duckhui.plan.input.cells import Use, uses_of
from duckhui.plan.input.expressions import require_column, resolve_roles
from duckhui.request import Request


def read_source(request: Request, options: ReadOptions, basket: Sequence[str] = ()) -> pa.Table:
    """Only the columns in use, so that a doubt about another one stops nothing.

    `basket` has the parts of a composite basket, of which the request has the first.
    """

    def uses(columns: list[str]) -> dict[str, Use]:
        roles = resolve_roles(request, columns)
        for part in basket:
            roles[f"basket {part}"] = resolve_roles(replace(request, basket=part), columns)[
                "basket"
            ]
        found = uses_of(roles)
        if (
            request.label is None
            and "label" in columns
            and columns[:3] == ["basket", "item", "utility"]
        ):
            found["label"] = Use.NAME  # SPMF's item names
        return {name: found[name] for name in columns if name in found}

    return reading.read_table(request.source, options, uses, [*request.roles.values(), *basket])


def read_everything(
    path: str, options: ReadOptions, columns: list[str], text: list[str]
) -> pa.Table:
    def uses(names: list[str]) -> dict[str, Use]:
        wanted = [require_column("columns", name, names) for name in columns] or names
        as_text = {require_column("text", name, names) for name in text}
        return {name: Use.NAME if name in as_text else Use.ANY for name in wanted}

    return reading.read_table(path, options, uses, [*columns, *text])
