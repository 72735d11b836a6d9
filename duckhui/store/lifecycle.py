"""Creating, refreshing and dropping, for streams and indexes alike."""

import contextlib

import duckdb

from duckhui.errors import StoreError
from duckhui.plan.catalog import FORMAT_VERSION, find_stored, schema_of
from duckhui.plan.pipeline import literal, render
from duckhui.request import Request
from duckhui.store import index, migration, search_path
from duckhui.store.objects import create_objects, drop_objects
from duckhui.store.stream.refresh import refresh as refresh_stream
from duckhui.store.workbench import Report, Workbench


def create(bench: Workbench, request: Request) -> Report:
    caller, name = bench.caller, request.name
    schema = schema_of(caller.database, name)
    with bench.transaction():
        # SQL reads `name.itemsets` as a schema's or as a database's, so both must be free.
        taken = f"SELECT count(*) FROM duckdb_schemas() WHERE lower({literal(name)}) IN "
        if bench.value(
            f"{taken}(lower(database_name), "
            f"CASE database_name WHEN {literal(caller.database)} THEN lower(schema_name) END)"
        ):
            raise StoreError(
                f"The name {name!r} is in use by a schema or a database: choose another, "
                "or use hui_refresh or hui_drop if it is a stream or an index."
            )
        bench.run(f"CREATE SCHEMA {schema}")
        create_objects(bench, render("store/meta", schema=schema))
        kind = request.function.removeprefix("hui_create_")
        texts = ", ".join(map(literal, (kind, request.to_json(), caller.TimeZone, caller.schema)))
        path = literal(search_path.to_store(bench.callers_search_path, caller.database))
        bench.run(
            f"INSERT INTO {schema}._hui_meta "
            f"VALUES ({FORMAT_VERSION}, {texts}, '{{}}', 0, '', NULL, {path})"
        )
        return _refresh(bench, request)._replace(action="created")


def refresh(bench: Workbench, request: Request) -> Report:
    with bench.transaction():
        return _refresh(bench, request)


def _refresh(bench: Workbench, request: Request) -> Report:
    stored = find_stored(bench.binder.ask, bench.caller.database, request.name)
    # Of two refreshes at once, the second fails here, before it has done any work.
    if stored.format_version == 1:
        migration.upgrade_meta(bench, stored)
    now = "make_timestamp(epoch_us(now()))"  # in UTC, whatever the calendar
    bench.run(f"UPDATE {stored.schema}._hui_meta SET refreshed_at = {now}")
    return (refresh_stream if stored.kind == "stream" else index.refresh)(bench, stored, request)


def drop(bench: Workbench, request: Request) -> Report:
    with bench.transaction():
        stored = find_stored(bench.binder.ask, bench.caller.database, request.name)
        bench.run(f"UPDATE {stored.schema}._hui_meta SET refreshed_at = NULL")  # As in a refresh.
        drop_objects(bench, stored, with_meta=True)
    with contextlib.suppress(duckdb.DependencyException):  # The user keeps something there.
        bench.run(f"DROP SCHEMA {stored.schema}")
    return Report(stored.name, stored.kind, "dropped")
