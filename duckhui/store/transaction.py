"""A cursor on which a refresh runs its plan step by step, in one transaction."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import literal
from duckhui.errors import StoreError, sentence
from duckhui.plan.binder import Binder, Settings
from duckhui.plan.context import Clock, PlanContext
from duckhui.plan.input.reading import read_source
from duckhui.plan.steps import Part, Step, render, sql
from duckhui.plan.stored.catalog import Stored
from duckhui.plan.stored.digests import fingerprint as fingerprint_of
from duckhui.runtime.budget import Budget
from duckhui.store import search_path

_ZONED = "TIMESTAMP WITH TIME ZONE"
_UNSEEN = (
    "A stream or an index reads committed rows of permanent tables and files: commit first, and "
    "copy a temp table, CTE or frame into a table of a name that nothing else has."
)


class Report(NamedTuple):
    name: str
    kind: str
    action: str
    windows_mined: int | None = None
    windows_removed: int | None = None
    itemsets: int | None = None


class RefreshTransaction:
    def __init__(
        self,
        cursor: DuckDBPyConnection,
        binder: Binder,
        budget: Budget,
        caller: Settings,
        fingerprint: str,
        callers_search_path: str,
    ) -> None:
        """`fingerprint` is of the source as the caller sees it, through its search path."""
        self._cursor, self.binder, self.budget = cursor, binder, budget
        self.caller, self._callers_fingerprint = caller, fingerprint
        self.callers_search_path = callers_search_path
        self._numbers = itertools.count()

    def run(self, *statement: Part) -> list[Any]:
        self.budget.check()
        return self._cursor.execute(render(sql(*statement))).fetchall()

    def value(self, *query: Part) -> Any:
        """The one value of a query, or the number of rows that a statement changed."""
        return self.run(*query)[0][0]

    def has_rows(self, relation: Part) -> bool:
        return bool(self.run("FROM ", relation, " LIMIT 1"))

    def table(self, *query: Part) -> str:
        """Run a query now, and name the temp table that holds its rows."""
        table = f"temp.main.duckhui_work_{next(self._numbers)}"
        self.run(f"CREATE TEMP TABLE {table} AS {render(sql(*query))}")
        return table

    def keep(self, step: Step) -> Step:
        """Compute a step now. Returns one that reads the rows, for later statements to share."""
        return Step(step.name, sql(f"FROM {self.table('FROM ', step.materialized_if(False))}"))

    def replace_rows(self, table: str, key: str, rows: str) -> None:
        """Not an UPDATE: on a list column of many uncommitted rows, that crashes DuckDB 1.4."""
        self.run(f"DELETE FROM {table} WHERE {key} IN (SELECT {key} FROM {rows})")
        self.run(f"INSERT INTO {table} FROM {rows}")

    @contextlib.contextmanager
    def begun(self) -> Iterator[None]:
        """On any failure the cursor closes without a COMMIT, which undoes everything."""
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT")
        except duckdb.TransactionException as error:
            if "conflict" not in str(error).lower():
                raise
            raise StoreError("Another call is changing this stream or index: try again.") from None

    def read_source(self, stored: Stored) -> PlanContext:
        """The source as it read when it was stored: in those schemas and that time zone."""
        search_path.restore(self.run, stored)
        is_in_zone = self._set_time_zone(stored.time_zone)
        clock = Clock.start(stored.request)
        if clock.timeout:
            clock = replace(clock, started=self.keep(clock.started))
        try:
            context = read_source(stored.request, self.binder, copy_rows=False, clock=clock)
        except duckdb.CatalogException as error:
            raise StoreError(f"{_UNSEEN} {sentence(error)}") from None
        if not is_in_zone and self._needs_zone(stored, context):
            raise StoreError(
                f"{stored.name!r} reads its times in the zone {stored.time_zone}, which "
                "lock_configuration keeps a refresh from setting: run "
                f"SET GLOBAL TimeZone = {literal(stored.time_zone)} before the lock."
            )
        return replace(context, schema=stored.schema, zone="" if is_in_zone else stored.time_zone)

    def _needs_zone(self, stored: Stored, context: PlanContext) -> bool:
        if stored.time_zone == self.caller.TimeZone:  # Then `confirm_rows` vouches for the rows.
            calendar = self.value("SELECT current_setting('Calendar')")
            return context.types.get("ts") == _ZONED and calendar != "gregorian"
        rows = literal(render(sql("FROM ", context.rows)))
        plan: str = self.value(f"SELECT json_serialize_plan({rows})")
        return _ZONED in plan or json.loads(plan)["error"]

    def confirm_rows(self, stored: Stored, fingerprint: str) -> None:
        """Refuse to go on if the rows read here are not those that the caller sees."""
        if fingerprint != self._callers_fingerprint and stored.time_zone != self.caller.TimeZone:
            # The same rows may only look different, as 'sold_at::DATE' does.
            self._set_time_zone(self.caller.TimeZone)
            context = read_source(stored.request, self.binder, copy_rows=False)
            fingerprint = self.value(fingerprint_of(context))
            self._set_time_zone(stored.time_zone)
        if fingerprint != self._callers_fingerprint:
            raise StoreError(
                f"This connection sees other rows in {stored.request.source!r} than are stored, "
                f"or they changed just now. {_UNSEEN}"
            )

    def _set_time_zone(self, zone: str) -> bool:
        """Returns false if the settings are locked in another zone."""
        settings = "SELECT current_setting('TimeZone'), current_setting('lock_configuration')"
        current, is_locked = self.run(settings)[0]
        if not is_locked:
            self.run(f"SET SESSION TimeZone = {literal(zone)}")
        return not is_locked or current == zone
