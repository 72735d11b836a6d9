"""The first steps of every plan: read the source, check it, and turn utilities into integers."""

import json
from dataclasses import replace

from duckhui.engine.quoting import literal
from duckhui.errors import DataError, coded
from duckhui.plan import hierarchy
from duckhui.plan.binder import Binder, Columns, columns_of, is_number
from duckhui.plan.context import Clock, PlanContext
from duckhui.plan.input import csv, keys, source
from duckhui.plan.input.expressions import Expression
from duckhui.plan.input.naming import Naming
from duckhui.plan.input.refusals import too_wide
from duckhui.plan.input.roles import check_items, resolve_roles
from duckhui.plan.input.units import Units
from duckhui.plan.steps import Sql, Step, load, sql, step
from duckhui.request import Request

_LINE = ("basket", "item", "utility")


def read_source(
    request: Request, binder: Binder, *, copy_rows: bool = True, clock: Clock | None = None
) -> PlanContext:
    """`copy_rows` reads the source only once, which any source but a plain table needs."""
    relation, expressions, types = _bind(request, binder)
    if not is_number(types["utility"]) and types["utility"] != '"NULL"':
        raise _not_a_number(request, f"utility ({request.utility})", types["utility"])
    units = Units(types["utility"])
    values = {role: expression.sql for role, expression in expressions.items()}
    values["utility"] = units.read(values["utility"])
    if types.get("ts") == "TIMESTAMPTZ_NS":  # No partition is finer than a microsecond.
        values["ts"], types["ts"] = f"{values['ts']}::TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE"
    collations = _find_collations(request, binder, relation, expressions, types)
    for role in ("basket", "item"):
        values[role] = keys.null_if_any_field_is(values[role], types[role])
    selected = ", ".join(f"{text} AS {role}" for role, text in values.items())
    query = f"SELECT {selected} FROM {relation}"
    if collations:
        has_default = bool(binder.settings.default_collation)
        spelled = (f"{keys.one_spelling(k, types[k], has_default)} AS {k}" for k in collations)
        query = f"SELECT * REPLACE ({', '.join(spelled)}) FROM ({query})"
    # Parquet is faster to read again than to copy. But random() may not give the same again.
    repeats = not any(each.calls for each in expressions.values()) and not collations
    copy_rows = copy_rows and not (repeats and source.is_quick_to_read(request.source))

    clock = clock or Clock.start(request)
    rows = _rows(request, query, clock, expressions).materialized_if(copy_rows)
    catalogue = _catalogue(request, rows)
    naming = Naming(types["item"], collations.get("item", ""), bool(request.label), catalogue)
    if request.excluding:
        if request.levels:
            is_excluded = hierarchy.is_excluded(request, naming, collations)
        else:
            is_excluded = naming.is_any_of("excluding", request.excluding)
        if naming.needs_catalogue or request.levels:
            rows = step("input.included_rows", rows, is_excluded=is_excluded)
        else:
            rows = step("input.included_rows", rows.materialized_if(False), is_excluded=is_excluded)
            rows = rows.materialized_if(copy_rows)
    groups = {key: expressions[key].column or text for key, text in request.groups.items()}
    scale = _scale(request, units, rows, 0)
    return PlanContext(
        request, binder, types, groups, collations, units, naming, clock, rows, scale
    )


def with_rows(context: PlanContext, rows: Step, least_decimals: int) -> PlanContext:
    """The context on a copy of its rows, and with at least so many decimals."""
    request, naming = context.request, context.naming
    if not request.excluding:  # Else the catalogue has items that these rows lack.
        naming = replace(naming, catalogue=_catalogue(request, rows))
    scale = _scale(request, context.units, rows, least_decimals)
    return replace(context, rows=rows, naming=naming, scale=scale)


def with_decimals_by_type(context: PlanContext) -> PlanContext:
    """For a plan that neither stores nor shows its units."""
    units = Units(context.types["utility"], by_type=True)
    key_bytes = "sum(strlen(basket))::BIGINT" if context.types["basket"] == "VARCHAR" else "0"
    return replace(
        context, units=units, scale=_scale(context.request, units, context.rows, 0, key_bytes)
    )


def _rows(request: Request, query: str, clock: Clock, roles: dict[str, Expression]) -> Step:
    joint, telling = " AND ", list(_LINE)
    if request.nulls == "error":  # An empty row is still empty beside a constant utility.
        joint, telling = " OR ", [role for role in _LINE if role != "utility" or roles[role].uses]
    present = joint.join(f"{role} IS NOT NULL" for role in telling)
    conditions = sql(f"({present})")
    if request.timeout:
        conditions = sql(conditions, " AND ", clock.start_time, " > 0")
        conditions = sql(conditions, " AND ", clock.in_time("basket, item"))
    return step("input.rows", query=query, conditions=conditions)


def _catalogue(request: Request, rows: Step) -> Step:
    uses = step("input.label_uses", rows=rows, label="label" if request.label else "NULL")
    return step("input.catalogue", uses)


def _scale(
    request: Request, units: Units, rows: Step, least_decimals: int, key_bytes: str = "0"
) -> Step:
    return scale_of(request, units, *facts_of(units, rows, key_bytes), least_decimals)


def facts_of(units: Units, rows: Step, key_bytes: str = "0") -> tuple[Step, Sql]:
    """What the scale goes by: the counts, and the decimals in use."""
    largest = "max(abs(utility))" if units.is_float else "0"
    counts = step("input.counts", rows=rows, largest=largest, key_bytes=key_bytes)
    return counts, load("input.decimals_in_use", rows=rows, text=units.as_text)


def scale_of(
    request: Request, units: Units, counts: Step, decimals_in_use: Sql, least_decimals: int = 0
) -> Step:
    place = " of carts" * (request.source == request.carts and request.utility == "1")
    roles = [f"{role} ({request.roles[role]}){place}" for role in _LINE]
    names, factor = literal(json.dumps(roles)), 10 ** (units.known_decimals or 0)
    copies = 1 + len(request.levels)
    profile = step("input.profile", counts=counts, roles=names, factor=factor, copies=copies)
    if units.known_decimals is not None:
        return step("input.known_scale", profile, decimals=units.known_decimals, factor=factor)
    message = literal(coded(DataError, too_wide(roles[-1])))
    slots = {"decimals_in_use": decimals_in_use, "may_round": units.is_float, "too_wide": message}
    return step("input.scale", profile, least_decimals=least_decimals, **slots)


def _find_collations(
    request: Request, binder: Binder, relation: str, roles: dict[str, Expression], types: Columns
) -> dict[str, str]:
    names = ("basket", "item", "customer", *request.groups, *request.level_roles)
    own = {key: types[key] for key in names if key in types}
    are_columns = all(roles[key].column for key in own)
    if are_columns and source.is_file(request.source) and not binder.settings.default_collation:
        return {}
    selected = ", ".join(f"{roles[key].sql} AS {key}" for key in own)
    return keys.find_collations(binder, f"SELECT {selected} FROM {relation}", own)


def _bind(request: Request, binder: Binder) -> tuple[str, dict[str, Expression], Columns]:
    """The source's FROM clause, and the expression and type for each role."""
    is_csv = source.is_csv(request.source)
    relation = csv.as_text(request.source) if is_csv else source.relation("source", request.source)
    columns = columns_of(binder, f"SELECT * FROM {relation}")
    if is_csv:
        csv.check_split(request.source, columns)
    check_items(request, columns)
    expressions = resolve_roles(request, list(columns))
    if is_csv:
        relation, columns = csv.with_types(request.source, expressions, binder)
    for expression in expressions.values():
        for name in expression.computes_on:
            if columns[name] == "VARCHAR":
                raise _not_a_number(request, f"Column {name!r}", "VARCHAR")
    if all(expression.column for expression in expressions.values()):
        return relation, expressions, {k: columns[v.column or ""] for k, v in expressions.items()}
    selected = ", ".join(f"{expression.sql} AS {role}" for role, expression in expressions.items())
    return relation, expressions, columns_of(binder, f"SELECT {selected} FROM {relation}")


def _not_a_number(request: Request, what: str, type_: str) -> DataError:
    cure = csv.CURE if source.is_csv(request.source) else "cast it"
    return DataError(
        f"{what} must be a number, but it is {type_}: "
        f"name a numeric column, or {cure} if it holds numbers as text."
    )
