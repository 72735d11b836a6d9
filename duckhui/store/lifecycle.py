"""Creating, refreshing and dropping, for streams and indexes alike."""

import contextlib

import duckdb

from duckhui.engine.quoting import literal
from duckhui.errors import StoreError
from duckhui.plan.steps import load
from duckhui.plan.stored.catalog import FORMAT_VERSION, find_stored, schema_of
from duckhui.request import Request
from duckhui.store import index, migration, search_path
from duckhui.store.objects import create_objects, drop_objects
from duckhui.store.stream.refresh import refresh as refresh_stream
from duckhui.store.transaction import RefreshTransaction, Report


def create(transaction: RefreshTransaction, request: Request) -> Report:
    caller, name = transaction.caller, request.name
    schema = schema_of(caller.database, name)
    with transaction.begun():
        taken = load("store.name_is_taken", name=literal(name), database=literal(caller.database))
        if transaction.value(taken):
            raise StoreError(
                f"The name {name!r} is in use by a schema or a database: choose another, "
                "or use hui_refresh or hui_drop if it is a stream or an index."
            )
        transaction.run(f"CREATE SCHEMA {schema}")
        create_objects(transaction, load("store.meta", schema=schema))
        kind = request.function.removeprefix("hui_create_")
        texts = ", ".join(map(literal, (kind, request.to_json(), caller.TimeZone, caller.schema)))
        path = literal(search_path.to_store(transaction.callers_search_path, caller.database))
        row = f"{FORMAT_VERSION}, {texts}, '{{}}', 0, '', NULL, {path}"
        transaction.run(f"INSERT INTO {schema}._hui_meta VALUES ({row})")
        return _refresh(transaction, request)._replace(action="created")


def refresh(transaction: RefreshTransaction, request: Request) -> Report:
    with transaction.begun():
        return _refresh(transaction, request)


def _refresh(transaction: RefreshTransaction, request: Request) -> Report:
    stored = find_stored(transaction.binder.ask, transaction.caller.database, request.name)
    # Of two refreshes at once, the second fails here, before it has done any work.
    if stored.format_version == 1:
        migration.upgrade_meta(transaction, stored)
    now = "make_timestamp(epoch_us(now()))"  # in UTC, whatever the calendar
    transaction.run(f"UPDATE {stored.schema}._hui_meta SET refreshed_at = {now}")
    refresh_kind = refresh_stream if stored.kind == "stream" else index.refresh
    return refresh_kind(transaction, stored, request)


def drop(transaction: RefreshTransaction, request: Request) -> Report:
    with transaction.begun():
        stored = find_stored(transaction.binder.ask, transaction.caller.database, request.name)
        transaction.run(f"UPDATE {stored.schema}._hui_meta SET refreshed_at = NULL")  # as a lock
        drop_objects(transaction, stored, with_meta=True)
    with contextlib.suppress(duckdb.DependencyException):  # The user keeps something there.
        transaction.run(f"DROP SCHEMA {stored.schema}")
    return Report(stored.name, stored.kind, "dropped")
