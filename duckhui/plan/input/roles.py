"""The expression for each role of a request: basket, item, utility and the rest."""

from duckhui.engine.quoting import identifier, literal
from duckhui.errors import OptionError
from duckhui.plan.binder import Columns
from duckhui.plan.input.cells import tidy
from duckhui.plan.input.expressions import Expression, find_column, resolve
from duckhui.plan.steps import load, render
from duckhui.request.options import Request, option_of

# It counts as a call, since a second reading may number the rows otherwise.
_ROW_NUMBER = Expression("row_number() OVER ()", None, frozenset(), frozenset(), frozenset(), True)


def resolve_roles(request: Request, columns: list[str]) -> dict[str, Expression]:
    roles = {"basket": _basket(request, columns), "item": _item(request, columns)}
    if request.measure == "support" and request.utility == "utility":
        roles["utility"] = resolve("utility", find_column("utility", columns) or "1", columns)
    for role, text in request.roles.items():
        if role not in roles:
            roles[role] = resolve(option_of(role), text, columns)
    if roles["utility"].uses and not roles["utility"].unnests:
        for role in (role for role in roles if roles[role].unnests):
            raise OptionError(
                f"{request.roles[role]} makes several lines of one, and each would earn all of "
                f"utility ({request.utility}): unnest a list of amounts as the utility too, or "
                "count lines with utility := '1'."
            )
    if request.items and request.label and not roles["label"].unnests:
        raise OptionError(
            f"label ({request.label}) would give all the items of a row one name: "
            "unnest a list of names, or leave it out."
        )
    return roles


def check_items(request: Request, columns: Columns) -> None:
    """A column of items is a list, or else has a separator."""
    if not request.items or not (column := find_column(request.items, columns)):
        return
    if columns[column].endswith("]") == bool(request.separator):
        cure = "leave out separator" if request.separator else "split it with separator := ','"
        raise OptionError(f"items ({request.items}) is {columns[column]}: {cure}.")


def _basket(request: Request, columns: list[str]) -> Expression:
    if not isinstance(request.basket, str):
        return _composite({text: resolve("basket", text, columns) for text in request.basket})
    if request.items and request.basket == "basket":
        named = find_column("basket", columns)
        if named is None or named in resolve("items", request.items, columns).uses:
            if request.function in ("hui_create_stream", "hui_create_index"):
                raise OptionError(
                    "A stream or an index must know a row again later, so items needs a basket: "
                    "name the row's id with basket := 'column'."
                )
            return _ROW_NUMBER
    return resolve("basket", request.basket, columns)


def _composite(parts: dict[str, Expression]) -> Expression:
    fields = {part.column or text: part.sql for text, part in parts.items()}
    packed = ", ".join(f"{identifier(name)} := {value}" for name, value in fields.items())
    _, _, *names, calls, unnests = zip(*parts.values(), strict=True)
    uses, operands, compared = (frozenset[str]().union(*each) for each in names)
    sql = f"struct_pack({packed})"
    return Expression(sql, None, uses, operands, compared, any(calls), any(unnests))


def _item(request: Request, columns: list[str]) -> Expression:
    if not request.items:
        return resolve("item", request.item, columns)
    items = resolve("items", request.items, columns)
    listed = items.sql
    if request.separator:
        slots = {"separator": literal(request.separator), "tidy": tidy("_hui_cell")}
        listed = render(load("input.split_items", text=items.sql, **slots))
    return items._replace(sql=f"unnest({listed})", column=None, unnests=True)
