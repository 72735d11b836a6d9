"""Names in the flags that the sales do not have, as a slip of the pen leaves them."""

from collections.abc import Iterator

from duckdb import DuckDBPyRelation

from duckhui.cli.flags import flag
from duckhui.engine.quoting import literal
from duckhui.plan.binder import is_number
from duckhui.plan.hierarchy import names_node
from duckhui.plan.input.roles import resolve_roles
from duckhui.request import Request


def unknown_names(request: Request, sales: DuckDBPyRelation) -> Iterator[str]:
    options = ("excluding", "containing", "antecedent", "consequent")
    given = [(option, name) for option in options for name in getattr(request, option)]
    if not given:
        return
    roles = resolve_roles(request, sales.columns)
    label = roles["label"].sql if request.label else "NULL"
    keys = ", ".join(f"{roles[key].sql} AS {key}" for key in ("item", *request.level_roles))
    known = sales.project(f"{keys}, {label}::VARCHAR AS label").distinct()
    tests = (
        f"bool_or({_matches(literal(name), str(known.types[0]))} OR {names_node(request, [name], {})})"
        for _, name in given
    )
    for (option, name), found in zip(
        given, known.aggregate(", ".join(tests)).fetchall()[0], strict=True
    ):
        if not found:
            yield f"{flag(option)} {name!r} matches no item{' or label' * bool(request.label)}."


def _matches(name: str, type_: str) -> str:
    is_item = f"item = TRY_CAST({name} AS {type_})"
    if type_ == "DATE" or is_number(type_):  # The cast rounds.
        finer = "TIMESTAMP" if type_ == "DATE" else "DOUBLE"
        is_item += f" AND item::VARCHAR::{finer} = TRY_CAST({name} AS {finer})"
    return f"label = {name} OR item::VARCHAR = {name} OR {is_item}"
