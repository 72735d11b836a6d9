"""A cursor on which a refresh runs its plan step by step, in one transaction."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from duckhui.errors import StoreError, sentence
from duckhui.plan.binder import Binder, Settings
from duckhui.plan.catalog import Stored
from duckhui.plan.digests import fingerprint_query
from duckhui.plan.pipeline import Pipeline, literal
from duckhui.plan.sales import Sales, read_sales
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


class Workbench:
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

    def run(self, statement: str, pipeline: Pipeline | None = None) -> list[Any]:
        self.budget.check()
        return self._cursor.execute(
            pipeline.finish_with(statement) if pipeline else statement
        ).fetchall()

    def value(self, query: str, pipeline: Pipeline | None = None) -> Any:
        """The one value of a query, or the number of rows that a statement changed."""
        return self.run(query, pipeline)[0][0]

    def table(self, query: str, pipeline: Pipeline | None = None) -> str:
        """Run a query now, and name the temp table that holds its rows."""
        table = f"temp.main.duckhui_work_{next(self._numbers)}"
        self.run(
            f"CREATE TEMP TABLE {table} AS {pipeline.finish_with(query) if pipeline else query}"
        )
        return table

    def replace_rows(self, table: str, key: str, rows: str) -> None:
        """Not an UPDATE: on a list column of many uncommitted rows, that crashes DuckDB 1.4."""
        self.run(f"DELETE FROM {table} WHERE {key} IN (SELECT {key} FROM {rows})")
        self.run(f"INSERT INTO {table} FROM {rows}")

    def keep(self, pipeline: Pipeline, *steps: str) -> None:
        """Compute these steps now, for all later statements to share."""
        for step in steps:
            pipeline.add_query(step, f"FROM {self.table(f'FROM _hui_{step}', pipeline)}")

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """On any failure the cursor closes without a COMMIT, which undoes everything."""
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT")
        except duckdb.TransactionException as error:
            if "conflict" not in str(error).lower():
                raise
            raise StoreError("Another call is changing this stream or index: try again.") from None

    def read_source(self, stored: Stored, least_decimals: int = 0) -> Sales:
        """The source as it read when it was stored: in those schemas and that time zone."""
        search_path.restore(self.run, stored)
        is_in_zone = self._set_time_zone(stored.time_zone)
        try:
            sales = read_sales(
                stored.request, self.binder, stored=False, least_decimals=least_decimals
            )
        except duckdb.CatalogException as error:
            raise StoreError(f"{_UNSEEN} {sentence(error)}") from None
        if is_in_zone:
            return sales
        if self._needs_zone(stored, sales):
            raise StoreError(
                f"{stored.name!r} reads its times in the zone {stored.time_zone}, which "
                "lock_configuration keeps a refresh from setting: run "
                f"SET GLOBAL TimeZone = {literal(stored.time_zone)} before the lock."
            )
        return replace(sales, zone=stored.time_zone)

    def _needs_zone(self, stored: Stored, sales: Sales) -> bool:
        if stored.time_zone == self.caller.TimeZone:  # Then `confirm_rows` vouches for the rows.
            calendar = self.value("SELECT current_setting('Calendar')")
            return sales.types.get("ts") == _ZONED and calendar != "gregorian"
        rows = literal(sales.pipeline.finish_with("FROM _hui_rows"))
        plan: str = self.value(f"SELECT json_serialize_plan({rows})")
        return _ZONED in plan or json.loads(plan)["error"]

    def confirm_rows(self, stored: Stored, fingerprint: str) -> None:
        """Refuse to go on if the rows read here are not those that the caller sees."""
        if fingerprint != self._callers_fingerprint and stored.time_zone != self.caller.TimeZone:
            # The same rows may only look different, as 'sold_at::DATE' does.
            self._set_time_zone(self.caller.TimeZone)
            sales = read_sales(stored.request, self.binder, stored=False)
            fingerprint = self.value(fingerprint_query(sales))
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
