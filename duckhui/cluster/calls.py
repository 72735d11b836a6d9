"""`mine` and `windows` on a cluster. The caller sees sums and results, and never a line.

It runs the later steps of the local plan on those sums, in a database of its own.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import sqlglot
from duckdb import DuckDBPyConnection, DuckDBPyRelation
from sqlglot import exp

from duckhui.cluster import reading, workers
from duckhui.cluster.reading import Reader, RowGroup, fetch, table
from duckhui.engine import arrays, calls
from duckhui.engine.binders import DirectBinder
from duckhui.engine.registry import install_udfs
from duckhui.engine.udfs.found import found_rows
from duckhui.engine.udfs.sales import read_scopes
from duckhui.errors import LimitError, OptionError
from duckhui.execution.lines import Spilled, bucket_count, edges_of, gather_buckets, one_batch
from duckhui.execution.pipeline import mine_spilled
from duckhui.execution.runner import Runner
from duckhui.execution.scratch import Area, Run, Selection
from duckhui.execution.tasks import Search
from duckhui.mining.constraints import constraints_of
from duckhui.mining.helpers import Array
from duckhui.plan import mine, ranking, thui
from duckhui.plan.input.reading import facts_of, scale_of
from duckhui.plan.input.roles import resolve_roles
from duckhui.plan.input.source import is_parquet
from duckhui.plan.items import dictionary, required_numbers
from duckhui.plan.scopes.baskets import ascending, scopes_of
from duckhui.plan.scopes.windows import WINDOW_COLUMNS, check_ts, windows_of_parts
from duckhui.plan.steps import Part, Step, load, render, sql, step
from duckhui.request import make_request
from duckhui.runtime.budget import Budget

_MOST_FILES = 50  # in a split


def run(
    function: str, con: DuckDBPyConnection | None, arguments: Mapping[str, Any], cluster: Any,
    scratch: str | None,
) -> DuckDBPyRelation:  # fmt: skip
    files = arguments["source"]
    if not isinstance(files, str | os.PathLike) or not is_parquet(os.fspath(files)):
        raise OptionError("On a cluster, the source must be a Parquet file or a glob of them.")
    files = os.fspath(files)
    files = files if "://" in files else os.path.abspath(os.path.expanduser(files))
    request = make_request(function, {**arguments, "source": files})
    con = con or calls.default_connection()
    settings = DirectBinder(con).settings
    _refuse(
        {
            "windows by a count of baskets": isinstance(request.slide, int),
            f"algorithm := '{request.algorithm}'": request.algorithm in thui.ALGORITHMS,
            "kind := 'bundles'": request.wants_bundles,
            "levels": request.levels,
            "default_collation": settings.default_collation,
        }
    )
    timeout = float(request.timeout) if request.timeout else None
    budget = Budget(settings.threads, request.max_results, settings.memory_bytes, timeout)
    scratch = scratch and os.path.abspath(scratch)
    with (
        calls.own_errors(),
        budget,
        workers.on_cluster(cluster, scratch, budget) as (runner, folder),
    ):
        reader = Reader(request, settings.TimeZone, folder, {})
        ((columns, row_groups),) = runner.run("listing files", [reader.describe])
        reader = reader._replace(columns=columns)
        with reader.connected() as own, runner.scratch.area() as area:
            install_udfs(own)
            query = _Call(runner, reader, own, area, row_groups).mine()
            own.execute("SET arrow_lossless_conversion = false")
            rows, select_list = calls.through_arrow(own.sql(query))
    return con.from_arrow(rows).project(select_list)


def _refuse(options: Mapping[str, object]) -> None:
    for name in (name for name, is_given in options.items() if is_given):
        raise OptionError(f"A cluster cannot honour {name}: leave it out, or run without cluster.")


def _splits(row_groups: list[RowGroup], lines: int) -> Iterator[list[RowGroup]]:
    split: list[RowGroup] = []
    for group in row_groups:
        is_full = sum(size for _, _, size in split) + group[2] > lines
        if split and (is_full or len({file for file, _, _ in split}) >= _MOST_FILES):
            yield split
            split = []
        split.append(group)
    yield split


def _put(area: Area, rows: pa.Table, _: Budget) -> Run:
    return area.put(one_batch(rows.to_batches()))


class _Call:
    def __init__(
        self, runner: Runner, reader: Reader, con: DuckDBPyConnection, area: Area,
        row_groups: list[RowGroup],
    ) -> None:  # fmt: skip
        lines = sum(size for _, _, size in row_groups)
        self._runner = workers.spread(runner, lines)
        self._reader, self._con, self._area = reader, con, area
        self._splits = list(_splits(row_groups, self._runner.piece_lines))
        self._buckets = bucket_count(lines, self._runner)
        self._context = reader.context(con)
        self._shared: dict[str, Run] = {}
        self._check()

    def _check(self) -> None:
        context, request = self._context, self._reader.request
        _refuse({"a collation": context.collations})
        for role, own in resolve_roles(request, list(self._reader.columns)).items():
            if sqlglot.parse_one(own.sql, dialect="duckdb").find(exp.Window, exp.Query):
                _refuse({f"{role} ({own.sql}), which looks at other rows": True})
        context.check_group_names(
            mine.RESULT_COLUMNS
            | ranking.added_names(context)
            | (WINDOW_COLUMNS if request.slide else set())
        )
        if request.slide:
            check_ts(context)
            windows_of_parts(context, table("parts"), table("parts"))  # It checks slide and width.

    def _create(self, name: str, *query: Part) -> Step:
        self._con.execute(f"CREATE OR REPLACE TABLE {name} AS {render(sql(*query))}")
        return table(name)

    def _add_up(self, name: str, returned: Iterable[pa.Table | None], *no_rows: Part) -> Step:
        """By a section of sql/cluster.sql, so often that the table stays near its final size."""
        total, waiting = self._create(name, *no_rows), 0
        sums = self._context.load(f"cluster.{name}", returned=name)
        for rows in filter(None, returned):
            self._con.from_arrow(rows).insert_into(name)
            if (waiting := waiting + len(rows)) > 1_000_000 + len(self._con.table(name)) // 2:
                total, waiting = self._create(name, sums), 0
        self._create(name, sums)
        return total

    def _share(self, name: str, *query: Part) -> Step:
        """A table for the caller and the workers."""
        created = self._create(name, *query)
        if len(rows := fetch(self._con, "FROM ", created)):
            (self._shared[name],) = self._runner.run("sharing", [partial(_put, self._area, rows)])
        return created

    def _read_labels(self) -> None:
        """The workers then go by items alone."""
        request, context = self._reader.request, self._context
        reader = self._reader._replace(request=replace(request, excluding=()))
        counted = self._runner.run(
            "reading labels", (partial(reader.count_labels, s) for s in self._splits)
        )
        no_rows = step("input.label_uses", rows=context.rows, label="label")
        uses = self._add_up("all_label_uses", counted, "FROM ", no_rows)
        naming = replace(context.naming, catalogue=step("input.catalogue", label_uses=uses))
        self._context, excluded = replace(context, naming=naming), []
        if request.excluding:
            named = naming.items("excluding", request.excluding)
            excluded = (
                fetch(self._con, "SELECT item::VARCHAR FROM (", named, ")")[0]
                .drop_null()
                .to_pylist()
            )
        self._reader = reader._replace(
            request=replace(request, label=None, excluding=tuple(excluded))
        )

    def _shuffle(self, area: Area) -> tuple[list[Selection], Step]:
        """The buckets, and the numbered items. This settles the scale."""
        runner, context, runs, counts = self._runner, self._context, [], []
        task = partial(self._reader.shuffle, area, self._buckets, runner.piece_lines)

        def items() -> Iterator[pa.Table]:
            for own, facts, seen in runner.run("reading", (partial(task, s) for s in self._splits)):
                runs.extend(own)
                counts.append(facts)
                yield seen

        seen = self._add_up("all_items", items(), "SELECT item FROM ", context.rows)
        no_rows = facts_of(context.units, context.rows)[0]
        total = self._add_up("all_counts", counts, "SELECT *, 0 AS decimals FROM ", no_rows)
        in_use = sql("SELECT decimals FROM ", total)
        scale = self._share(
            "scale", "FROM ", scale_of(context.request, context.units, total, in_use)
        )
        self._context = replace(context, scale=scale)
        numbered = self._share("items", "FROM ", step("search.all_items", rows=seen))
        return [Selection(runs, key, key + 1) for key in range(self._buckets)], numbered

    def _gather(self, buckets: list[Selection], item_keys: Array) -> tuple[Spilled, Step]:
        """The baskets and their scopes."""
        runner, context = self._runner, self._context
        prepare, no_parts = partial(self._reader.number, self._shared), reading.parts_of(context)
        if reading.is_one_scope(context):
            spilled = gather_buckets(
                runner, buckets, self._area, np.array([0, 2**62]), item_keys, prepare
            )
            sums = {"basket_count": int(spilled.baskets_before[-1]), "net": spilled.net}
            return spilled, self._scopes(
                self._create("all_parts", load("cluster.one_part", **sums))
            )
        task = partial(self._reader.sum_parts, self._shared)
        summed = runner.run("summing baskets", (partial(task, each) for each in buckets))
        scopes = self._scopes(self._add_up("all_parts", summed, "FROM ", no_parts))
        records = self._read(scopes)[1]
        buckets = buckets if len(records) and "parts" in self._shared else []
        edges = edges_of(records)
        return gather_buckets(runner, buckets, self._area, edges, item_keys, prepare), scopes

    def _read(self, scopes: Step) -> tuple[Array, Array]:
        return read_scopes(fetch(self._con, "SELECT ", load("search.scope_list", scopes=scopes))[0])

    def _scopes(self, total: Step) -> Step:
        context = self._context
        if self._con.sql("SELECT sum(basket_count) >= 2 ** 32 FROM all_parts").fetchall()[0][0]:
            raise LimitError("A cluster takes up to 4 billion baskets: take a part of the data.")
        order = ascending(*context.groups, "slot")
        parts = self._share("parts", "FROM ", step("cluster.parts", all_parts=total, order=order))
        if context.request.slide:
            scopes = windows_of_parts(context, parts, parts)[1]
        else:
            scopes = scopes_of(context, context.step("cluster.extents", parts), parts)
        return self._create("scopes", "FROM ", scopes.scopes)

    def mine(self) -> str:
        """The query of the result."""
        if self._reader.request.label:
            self._read_labels()
        with self._runner.scratch.area() as area:
            buckets, items = self._shuffle(area)
            keys = np.arange(len(self._con.table("items")) + 1, dtype=np.uint32)
            spilled, scopes = self._gather(buckets, keys)
        context, (numbers, records) = self._context, self._read(scopes)
        required = fetch(self._con, "SELECT ", required_numbers(context, items))[0]
        search = Search(
            constraints_of(context.request), len(keys), arrays.to_numpy(arrays.elements(required))
        )
        found = found_rows(mine_spilled(spilled, records, search).in_scopes(numbers))
        self._con.register("found", pa.Table.from_struct_array(found))
        return mine.result(context, table("found"), scopes, dictionary(context, items))
