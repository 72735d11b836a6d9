"""What every stage of a plan knows: the request, and the source's types and first steps."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from duckhui.engine.quoting import identifier, limit_error, literal
from duckhui.errors import OptionError
from duckhui.plan import hierarchy
from duckhui.plan.binder import Binder, Columns
from duckhui.plan.input.naming import Naming
from duckhui.plan.input.units import Units
from duckhui.plan.steps import Part, Sql, Step, load, render, sql, step
from duckhui.request import Request
from duckhui.runtime.budget import timed_out

_NOW = "epoch_ms(uuid_extract_timestamp(uuidv7())) / 1000::DOUBLE"  # now() stands still


@dataclass(frozen=True)
class Clock:
    timeout: float  # 0 for none
    started: Step

    @staticmethod
    def start(request: Request) -> "Clock":
        return Clock(float(request.timeout or 0), step("input.started", now=_NOW))

    @property
    def start_time(self) -> Part:
        return sql("(FROM ", self.started, ")") if self.timeout else "NULL::DOUBLE"

    def in_time(self, *row: str) -> Part:
        """A condition for a long-running step: it fails the query once the timeout has passed."""
        if not self.timeout:
            return "true"
        limit = {"timeout": self.timeout, "message": limit_error(timed_out(self.timeout))}
        return load("input.in_time", self.started, row=", ".join(row), now=_NOW, **limit)


def job_text(request: Request, binder: Binder) -> str:
    """What a UDF needs to know besides its arrays. See `engine/jobs.py`."""
    return literal(json.dumps([request.to_json(), binder.settings, binder.connection]))


@dataclass(frozen=True)
class PlanContext:
    request: Request
    binder: Binder
    types: Columns  # of basket, item, utility, and of ts, label, group_1... if given
    groups: dict[str, str]  # group_1... and their names in the output
    collations: dict[str, str]  # of the keys that have one
    units: Units
    naming: Naming
    clock: Clock
    rows: Step
    scale: Step
    line_filter: Part = "true"
    zone: str = ""  # of its windows, if the connection cannot be set to it
    schema: str = ""  # of the stream or index

    @cached_property
    def lines(self) -> Step:
        units, wanted = self.units.encode(), self.line_filter
        return step("input.lines", rows=self.rows, scale=self.scale, units=units, wanted=wanted)

    @cached_property
    def _slots(self) -> dict[str, Any]:
        """Those that any section may use."""
        helpers = self.groups_of, self.same_group, self.same_period, self.labels
        return {helper.__name__: helper for helper in helpers} | {
            "rows": self.rows,
            "lines": self.lines,
            "scale": self.scale,
            "catalogue": self.naming.catalogue,
            "schema": self.schema,
            "groups": self.groups_of(),
            "customer": ", customer" * bool(self.request.customer),
            "job": job_text(self.request, self.binder),
            "start_time": self.clock.start_time,
            "in_time": self.clock.in_time,
            "utility": self.units.decode,
        }

    def step(self, path: str, /, *inputs: Step, **slots: Any) -> Step:
        return step(path, *inputs, **self._slots | slots)

    def load(self, path: str, /, *inputs: Step, **slots: Any) -> Sql:
        return load(path, *inputs, **self._slots | slots)

    def finish(
        self, path: str, /, *inputs: Step, renamed: Mapping[str, str] = {}, **slots: Any
    ) -> str:
        """The whole query. Only here do the user's columns get their names, so that none hides ours."""
        query = self.step(path, *inputs, **slots).sql
        if names := {**self.groups, **renamed}:
            pairs = ", ".join(f"{key} AS {identifier(name)}" for key, name in names.items())
            query = sql(f"SELECT * RENAME ({pairs}) FROM (\n", query, "\n)")
        return render(query)

    def with_lines_where(self, *condition: Part) -> "PlanContext":
        return replace(self, line_filter=sql(self.line_filter, " AND ", *condition))

    @property
    def counts_baskets(self) -> bool:
        return isinstance(self.request.slide, int)

    @property
    def each_group(self) -> str:
        return f"PARTITION BY {', '.join(self.groups)}" if self.groups else ""

    def groups_of(self, table: str = "") -> str:
        """The start of a select list."""
        return "".join(f"{table and table + '.'}{key}, " for key in self.groups)

    def named_groups(self, prefix: str = "") -> str:
        return "".join(f"{prefix}{key} AS {identifier(n)}, " for key, n in self.groups.items())

    def same_group(self, left: str, right: str) -> str:
        """The end of a join condition."""
        return "".join(f" AND {left}.{k} IS NOT DISTINCT FROM {right}.{k}" for k in self.groups)

    def same_period(self, left: str, right: str) -> str:
        """Groups share windows of time, but each counts its own baskets."""
        return self.same_group(left, right) if self.counts_baskets else ""

    def labels(self, numbers: str, name: str = "labels") -> str:
        """The end of a select list that has the dictionary in scope."""
        column = f", list_transform({numbers}, lambda id: item_labels[id]) AS {name}"
        levels = render(load("hierarchy.columns", numbers=numbers)) if self.request.levels else ""
        return levels + column * bool(self.request.label)

    def collate(self, key: str) -> str:
        """Follows a text that is to compare as this key does in the source."""
        is_collated = key in self.collations and self.types[key] == "VARCHAR"
        return f" COLLATE {self.collations[key]}" if is_collated else ""

    def check_group_names(self, taken: set[str]) -> None:
        taken = taken | hierarchy.COLUMNS if self.request.levels else taken
        for name in (name for name in self.groups.values() if name.casefold() in taken):
            raise OptionError(
                f"group_by column {name!r} has the name of a result column: rename it in the source."
            )
