"""The tasks that run SQL on a worker: the first steps of the local plan, on a share of the rows.

A *split* is some row groups of the files. A *bucket* has all the lines of some baskets.
"""

import contextlib
import os
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from duckhui.engine.binders import DirectBinder
from duckhui.engine.calls import own_errors
from duckhui.engine.connections import quiet
from duckhui.engine.quoting import identifier, literal
from duckhui.execution.lines import Shuffle, one_batch, read_bucket
from duckhui.execution.scratch import Area, Run, Selection
from duckhui.plan import search
from duckhui.plan.binder import Columns, columns_of
from duckhui.plan.context import PlanContext
from duckhui.plan.input import source
from duckhui.plan.input.reading import facts_of, read_source, with_decimals_by_type
from duckhui.plan.scopes.baskets import basket_sums
from duckhui.plan.scopes.windows import slotted, timed_sums
from duckhui.plan.steps import Part, Step, load, render, sql, step
from duckhui.request import Request
from duckhui.runtime.budget import Budget

RowGroup = tuple[str, int, int]  # its file, its first row and its size


def table(name: str) -> Step:
    return Step(name, sql(f"FROM {name}"))


def fetch(con: DuckDBPyConnection, *query: Part) -> pa.Table:
    return con.sql(render(sql(*query))).to_arrow_table()


def without_rows(columns: Columns) -> str:
    """A query with the columns of all the files. Any split is cast to those."""
    nulls = (f"NULL::{type_} AS {identifier(name)}" for name, type_ in columns.items())
    return f"SELECT {', '.join(nulls)} WHERE false"


class Reader(NamedTuple):
    request: Request
    time_zone: str
    folder: str  # the job's own
    columns: Columns

    @contextlib.contextmanager
    def connected(self, budget: Budget | None = None) -> Iterator[DuckDBPyConnection]:
        """With a budget, on a worker."""
        config: dict[str, str | bool | int | float | list[str]] = {
            "arrow_lossless_conversion": True,
            "disabled_optimizers": "join_filter_pushdown",  # Arrow cannot compare every type.
        }
        if budget:
            spill = os.path.join(self.folder, uuid.uuid4().hex)
            config |= {
                "threads": 1,
                "memory_limit": f"{budget.memory // 2}B",
                "temp_directory": spill,
            }
        with own_errors(), duckdb.connect(config=config) as con:
            yield quiet(con).execute(f"SET TimeZone = {literal(self.time_zone)}")

    def context(self, con: DuckDBPyConnection, split: list[RowGroup] | None = None) -> PlanContext:
        ranges: dict[str, tuple[int, int]] = {}
        for file, first, size in split or ():
            ranges[file] = ranges.get(file, (first,))[0], first + size
        files = (
            load("cluster.split", file=literal(file), first=first, stop=stop)
            for file, (first, stop) in ranges.items()
        )
        query = "\n".join([without_rows(self.columns), *map(render, files)])
        request = replace(self.request, source=f"({query})", timeout=None)
        context = read_source(request, DirectBinder(con), copy_rows=False)
        return with_decimals_by_type(context) if is_one_scope(context) else context

    def describe(self, budget: Budget) -> tuple[Columns, list[RowGroup]]:
        files = self.request.source
        with self.connected(budget) as con:
            columns = columns_of(DirectBinder(con), f"FROM {source.relation('source', files)}")
            groups = con.sql(render(load("cluster.row_groups", files=literal(files)))).fetchall()
            return columns, groups

    def count_labels(self, split: list[RowGroup], budget: Budget) -> pa.Table:
        with self.connected(budget) as con:
            uses = step("input.label_uses", rows=self.context(con, split).rows, label="label")
            return fetch(con, "FROM ", uses)

    def shuffle(
        self, area: Area, buckets: int, run_lines: int, split: list[RowGroup], budget: Budget
    ) -> tuple[list[Run], pa.Table, pa.Table]:
        """The split's rows by bucket, their counts and their items."""
        with self.connected(budget) as con:
            context, rows = self.context(con, split), table("rows")
            con.register(
                "rows", lines := fetch(con, "SELECT *, hash(basket) AS key FROM ", context.rows)
            )
            shuffle = Shuffle(area, buckets, run_lines)
            for batch in lines.to_batches():
                shuffle.add(batch)
            counts, in_use = facts_of(context.units, rows)
            decimals = sql("(", in_use, ")") if context.units.needs_scale else "0"
            facts = fetch(con, "SELECT *, ", decimals, " AS decimals FROM ", counts)
            return shuffle.finish(), facts, fetch(con, "SELECT DISTINCT item FROM rows")

    def _of_bucket(
        self, con: DuckDBPyConnection, shared: dict[str, Run], rows: pa.RecordBatch
    ) -> PlanContext:
        for name, own in {"rows": rows, **{name: run() for name, run in shared.items()}}.items():
            con.register(name, pa.Table.from_batches([own]))
        return replace(self.context(con), rows=table("rows"), scale=table("scale"))

    def sum_parts(
        self, shared: dict[str, Run], bucket: Selection, budget: Budget
    ) -> pa.Table | None:
        if (rows := read_bucket(bucket)) is None:
            return None
        with self.connected(budget) as con:
            context = self._of_bucket(con, shared, rows)
            return fetch(con, "FROM ", parts_of(context))

    def number(
        self, shared: dict[str, Run], rows: pa.RecordBatch, budget: Budget
    ) -> pa.RecordBatch:
        """A bucket's lines, as `gather_buckets` takes them."""
        with self.connected(budget) as con:
            context = self._of_bucket(con, shared, rows)
            lines, keys = context.lines, "basket"
            if not is_one_scope(context):
                baskets = context.step("cluster.baskets", table("parts"), slotted=_slotted(context))
                lines = context.step("search.basket_lines", baskets).materialized_if(False)
                keys = "basket_id AS basket, part::UINTEGER AS place"
            numbered = step("search.numbered_lines", lines=lines, items=table("items"))
            query = f"SELECT {keys}, item_id AS item, units FROM "
            batches = fetch(con, query, numbered).to_batches()
            return one_batch(batches) if batches else rows[:0]


def is_one_scope(context: PlanContext) -> bool:
    """Its baskets then need no numbers, and no pass to sum them."""
    return not context.request.slide and search.takes_basket_keys(context)


def parts_of(context: PlanContext) -> Step:
    ts = "ts" if context.request.slide else "NULL::DATE"
    return context.step("cluster.bucket_parts", slotted=_slotted(context), ts=ts)


def _slotted(context: PlanContext) -> Step:
    if context.request.slide:
        return slotted(context, timed_sums(context))
    return context.step("windows.slotted", dated=basket_sums(context), slot=0)
