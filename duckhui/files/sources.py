"""Which of a file's columns a call needs, and what for."""

import pyarrow as pa

from duckhui.files import reading
from duckhui.files.columns import ANY, NAME, NUMBER, TIME
from duckhui.files.options import ReadOptions
from duckhui.plan.expressions import key_columns, require_column, resolve_roles
from duckhui.request import Request


def read_source(request: Request, options: ReadOptions) -> pa.Table:
    """Only the columns in use, so that a doubt about another one stops nothing."""

    def uses(columns: list[str]) -> dict[str, str]:
        roles = resolve_roles(request, columns)
        found = {name: ANY for role in roles.values() for name in role.uses}
        found |= dict.fromkeys(key_columns(roles), NAME)
        found |= {name: NUMBER for role in roles.values() for name in role.computes_on}
        for role, use in (("utility", NUMBER), ("ts", TIME)):
            if role in roles and (column := roles[role].column):
                found[column] = use
        if (
            request.label is None
            and "label" in columns
            and columns[:3] == ["basket", "item", "utility"]
        ):
            found["label"] = NAME  # SPMF's item names
        return {name: found[name] for name in columns if name in found}

    return reading.read_table(request.source, options, uses, request.roles.values())


def read_everything(
    path: str, options: ReadOptions, columns: list[str], text: list[str]
) -> pa.Table:
    def uses(names: list[str]) -> dict[str, str]:
        wanted = [require_column("columns", name, names) for name in columns] or names
        as_text = {require_column("text", name, names) for name in text}
        return {name: NAME if name in as_text else ANY for name in wanted}

    return reading.read_table(path, options, uses, [*columns, *text])
