"""The first steps of every plan: read the source, check it, and turn utilities into integers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation

from duckhui.errors import DataError, OptionError, coded
from duckhui.plan import csv, source
from duckhui.plan.binder import (
    Binder,
    Columns,
    columns_of,
    field_texts,
    is_integer,
    is_number,
    is_struct,
)  # fmt: skip
from duckhui.plan.expressions import Expression, resolve_roles
from duckhui.plan.pipeline import Pipeline, identifier, limit_error, literal
from duckhui.plan.refusals import too_wide
from duckhui.plan.units import Units
from duckhui.request import Request
from duckhui.watch import timed_out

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
    wanted_lines: str = "true"

    def copy(self) -> "Sales":
        return replace(self, pipeline=self.pipeline.copy())

    def narrow(self, condition: str) -> None:
        """Leave only the rows that meet this condition in _hui_lines."""
        self.wanted_lines += f" AND {condition}"
        self.pipeline.add("input/lines", units=self.units.encode(), wanted=self.wanted_lines)

    @property
    def row_hash(self) -> str:
        # Hashed twice, because the sum of DuckDB's combined hashes can miss a swap of two values.
        return f"hash(hash({', '.join(self.types)}))"

    @property
    def fingerprint_query(self) -> str:
        return self.pipeline.finish("store/fingerprint", row_hash=self.row_hash)

    def groups_of(self, table: str) -> str:
        """The start of a select list."""
        return "".join(f"{table}.{key}, " for key in self.groups)

    def item_list(self, option: str, texts: Iterable[str]) -> str:
        return item_list(option, texts, self.types["item"])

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
    for role in ("basket", "item"):
        values[role] = _null_if_any_field_is(values[role], types[role])

    names = {key: expressions[key].column or text for key, text in request.groups.items()}
    pipeline = Pipeline(
        groups="".join(f"{key}, " for key in names),
        named_groups="".join(f"{key} AS {identifier(name)}, " for key, name in names.items()),
    )
    sales = Sales(request, binder, pipeline, types, names, units)
    present = [f"{role} IS NOT NULL" for role in _LINE]
    conditions = ["(" + (" AND " if request.nulls == "skip" else " OR ").join(present) + ")"]
    if request.excluding:
        excluded = sales.item_list("excluding", request.excluding)
        conditions.append(f"list_contains({excluded}, item) IS NOT true")
    if request.timeout:
        add_clock(pipeline)
        conditions.append("(FROM _hui_started) > 0")
    pipeline.add(
        "input/rows",
        stored=stored and not _is_faster_read_again(request, expressions.values()),
        columns=", ".join(f"{sql} AS {role}" for role, sql in values.items()),
        relation=relation,
        conditions=" AND ".join(conditions),
    )
    _add_scale(sales, least_decimals)
    pipeline.add("input/lines", units=units.encode(), wanted="true")
    return sales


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


def _is_faster_read_again(request: Request, expressions: Iterable[Expression]) -> bool:
    """Parquet is, than to copy. But an expression such as a window's row number may not repeat."""
    plain = all(each.column or each.uses == each.computes_on != frozenset() for each in expressions)
    return plain and source.is_parquet(request.source)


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


def _null_if_any_field_is(sql: str, type_: str) -> str:
    if not is_struct(type_):
        return sql
    positions = range(1, len(field_texts(type_)) + 1)
    present = " AND ".join(f"struct_extract_at({sql}, {at}) IS NOT NULL" for at in positions)
    return f"CASE WHEN {present} THEN {sql} END"


def item_list(option: str, texts: Iterable[str], item_type: str) -> str:
    """A list of the item type. A value that the type cannot hold is NULL, and matches nothing."""
    if is_integer(item_type):
        texts = [_whole_number(option, text) for text in texts]  # The cast would round 1.5.
    return "[" + ", ".join(f"TRY_CAST({literal(text)} AS {item_type})" for text in texts) + "]"


def _whole_number(option: str, text: str) -> str:
    try:
        number = Decimal(text)
        if number == number.to_integral_value() and abs(number) < 10**40:
            return str(int(number))
    except InvalidOperation:
        pass
    raise OptionError(f"{option} has {text!r}, but the items are whole numbers.")
