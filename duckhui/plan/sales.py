"""The first steps of every plan: read the source, check it, and turn utilities into integers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from duckhui.errors import DataError, coded
from duckhui.plan import csv, keys, source
from duckhui.plan.binder import (
    Binder,
    Columns,
    columns_of,
    is_number,
)  # fmt: skip
from duckhui.plan.expressions import Expression, resolve_roles
from duckhui.plan.naming import Naming
from duckhui.plan.pipeline import Pipeline, identifier, limit_error, literal
from duckhui.plan.refusals import too_wide
from duckhui.plan.units import Units
from duckhui.request import Request
from duckhui.runtime.budget import timed_out

_LINE = ("basket", "item", "utility")
CLOCK = "epoch_ms(uuid_extract_timestamp(uuidv7())) / 1000::DOUBLE"  # now() stands still


@dataclass
class Sales:
    """A plan in the making, whose step _hui_lines holds the source's lines."""

    request: Request
    binder: Binder
    pipeline: Pipeline
    types: Columns  # of basket, item, utility, and of ts, label, group_1... if given
    groups: dict[str, str]  # group_1... and their names in the output
    units: Units
    collations: dict[str, str] = field(default_factory=dict)  # of the keys that have one
    wanted_lines: str = "true"
    zone: str = ""  # of its windows, if the connection cannot be set to it

    def copy(self) -> "Sales":
        return replace(self, pipeline=self.pipeline.copy())

    def narrow(self, condition: str) -> None:
        """Leave only the rows that meet this condition in _hui_lines."""
        self.wanted_lines += f" AND {condition}"
        self.pipeline.add("input/lines", units=self.units.encode(), wanted=self.wanted_lines)

    def groups_of(self, table: str) -> str:
        """The start of a select list."""
        return "".join(f"{table}.{key}, " for key in self.groups)

    @property
    def naming(self) -> Naming:
        return Naming(self.types["item"], self.collations.get("item", ""), bool(self.request.label))

    def collate(self, key: str) -> str:
        """Follows a text that is to compare as this key does in the source."""
        is_collated = key in self.collations and self.types[key] == "VARCHAR"
        return f" COLLATE {self.collations[key]}" if is_collated else ""

    def is_excluded(self) -> str:
        """A condition on `item`."""
        items = self.naming.items("excluding", self.request.excluding)
        return f"coalesce(item IN ({items}), false)"

    def finish(self, path: str, **slots: object) -> str:
        """The whole query. Only here do the groups get their names, so that none hides a column."""
        query = self.pipeline.render(path, **slots)
        if self.groups:
            named = "".join(f"{key} AS {identifier(name)}, " for key, name in self.groups.items())
            query = f"SELECT {named}* EXCLUDE ({', '.join(self.groups)}) FROM (\n{query}\n)"
        return self.pipeline.finish_with(query)

    def same_group(self, left: str, right: str) -> str:
        """The end of a join condition."""
        return "".join(
            f" AND {left}.{key} IS NOT DISTINCT FROM {right}.{key}" for key in self.groups
        )

    def in_time(self, row_number: str) -> str:
        """A condition for a long-running step: it fails the query once the timeout has passed."""
        if not self.request.timeout:
            return "true"
        timeout = float(self.request.timeout)
        return self.pipeline.render(
            "input/in_time", row=row_number, clock=CLOCK, timeout=timeout,
            message=limit_error(timed_out(timeout)),
        )  # fmt: skip


def read_sales(
    request: Request, binder: Binder, *, stored: bool = True, least_decimals: int = 0
) -> Sales:
    """`stored` reads the source only once, which any source but a plain table needs."""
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

    names = {key: expressions[key].column or text for key, text in request.groups.items()}
    pipeline = Pipeline(groups="".join(f"{key}, " for key in names))
    sales = Sales(request, binder, pipeline, types, names, units, collations)
    _add_rows(
        sales,
        f"SELECT {', '.join(f'{sql} AS {role}' for role, sql in values.items())} FROM {relation}",
        stored and not _is_faster_read_again(sales, expressions.values()),
    )
    _add_scale(sales, least_decimals)
    pipeline.add("input/lines", units=units.encode(), wanted="true")
    return sales


def _add_rows(sales: Sales, query: str, stored: bool) -> None:
    request, pipeline = sales.request, sales.pipeline
    if sales.collations:
        has_default = bool(sales.binder.settings.default_collation)
        spelled = (
            f"{keys.one_spelling(key, sales.types[key], has_default)} AS {key}"
            for key in sales.collations
        )
        query = f"SELECT * REPLACE ({', '.join(spelled)}) FROM ({query})"
    present = [f"{role} IS NOT NULL" for role in _LINE]
    conditions = ["(" + (" AND " if request.nulls == "skip" else " OR ").join(present) + ")"]
    if request.timeout:
        add_clock(pipeline)
        conditions += ["(FROM _hui_started) > 0", sales.in_time("basket, item")]
    is_read_twice = sales.naming.needs_catalogue or not request.excluding
    pipeline.add(
        "input/rows",
        name="unfiltered" if request.excluding else "rows",
        stored=stored and is_read_twice,
        query=query,
        conditions=" AND ".join(conditions),
    )
    pipeline.add(
        "input/catalogue",
        stored=True,
        rows="_hui_unfiltered" if request.excluding else "_hui_rows",
        label="label" if request.label else "NULL",
    )
    if request.excluding:
        included = f"FROM _hui_unfiltered WHERE NOT {sales.is_excluded()}"
        pipeline.add_query("rows", included, stored=stored and not is_read_twice)


def _find_collations(
    request: Request, binder: Binder, relation: str, roles: dict[str, Expression], types: Columns
) -> dict[str, str]:
    own = {key: types[key] for key in ("basket", "item", *request.groups)}
    are_columns = all(roles[key].column for key in own)
    if are_columns and source.is_file(request.source) and not binder.settings.default_collation:
        return {}
    selected = ", ".join(f"{roles[key].sql} AS {key}" for key in own)
    return keys.find_collations(binder, f"SELECT {selected} FROM {relation}", own)


def _add_scale(sales: Sales, least_decimals: int) -> None:
    pipeline, units = sales.pipeline, sales.units
    roles = [f"{role} ({getattr(sales.request, role)})" for role in _LINE]
    largest = "max(abs(utility))" if units.is_float else "0"
    pipeline.add("input/profile", roles=literal(json.dumps(roles)), largest=largest)
    if units.is_whole:
        whole = "SELECT 0 AS decimals, 1 AS factor, source_lines FROM _hui_profile"
        pipeline.add_query("scale", whole, stored=True)
        return
    pipeline.add(
        "input/scale",
        stored=True,
        needed=f"greatest({units.decimals_needed(pipeline)}, {least_decimals})",
        may_round=str(units.is_float).lower(),
        too_wide=literal(coded(DataError, too_wide(roles[-1]))),
    )


def _is_faster_read_again(sales: Sales, expressions: Iterable[Expression]) -> bool:
    """Parquet is, than to copy. But a function such as random() may not give the same again."""
    repeats = not any(each.calls for each in expressions) and not sales.collations
    return repeats and source.is_parquet(sales.request.source)


def add_clock(pipeline: Pipeline) -> None:
    pipeline.add_query("started", f"SELECT {CLOCK} AS started", stored=True)


def _bind(request: Request, binder: Binder) -> tuple[str, dict[str, Expression], Columns]:
    """The source's FROM clause, and the expression and type for each role."""
    is_csv = source.is_csv(request.source)
    relation = csv.as_text(request.source) if is_csv else source.relation("source", request.source)
    columns = columns_of(binder, f"SELECT * FROM {relation}")
    if is_csv:
        csv.check_split(request.source, columns)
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
