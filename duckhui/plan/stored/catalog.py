"""Finding stored streams and indexes, and the version of their format."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from duckhui.engine.quoting import identifier, literal
from duckhui.errors import StoreError
from duckhui.plan.steps import load, render
from duckhui.request import Request, request_from_json, suggest

# Raise this with any change to the tables in store.sql, stream_tables.sql or index.sql, and migrate.
FORMAT_VERSION = 2
STORAGE_VERSION = "v1.4.0"  # of the DuckDB files that duckhui creates

Ask = Callable[[str], list[Any]]


class Stored(NamedTuple):
    """A stream or an index, as its table _hui_meta describes it."""

    database: str
    name: str
    kind: str
    request: Request
    time_zone: str
    source_schema: str
    column_types: dict[str, str]  # empty until the first refresh
    decimals: int
    fingerprint: str
    format_version: int
    search_path: list[tuple[str | None, str]]  # after source_schema; None is its own database

    @property
    def schema(self) -> str:
        return schema_of(self.database, self.name)


def schema_of(database: str, name: str) -> str:
    return f"{identifier(database)}.{identifier(name)}"


def stored_names(ask: Ask, database: str) -> list[str]:
    return list(ask(render(load("store.names", database=literal(database))))[0])


def has_foreign_tables(ask: Ask) -> bool:
    """Is SQLite or the like attached? DuckDB 1.5 fails on a plan that scans its table twice."""
    foreign = "FROM duckdb_databases() WHERE type NOT IN ('duckdb', 'ducklake')"
    return bool(ask(f"SELECT EXISTS ({foreign})")[0])


def find_stored(ask: Ask, database: str, name: str) -> Stored:
    names = stored_names(ask, database)
    own = next((each for each in names if each.lower() == name.lower()), None)
    if own is None:
        raise StoreError(
            f"Database {database!r} has no stream or index named {name!r}{suggest(name, names)}"
        )
    (row,) = ask(f"SELECT to_json(meta)::VARCHAR FROM {schema_of(database, own)}._hui_meta AS meta")
    meta = json.loads(row)
    if meta["format_version"] > FORMAT_VERSION:
        raise StoreError(
            f"{name!r} is stored in format {meta['format_version']}, and this duckhui reads up to "
            f"format {FORMAT_VERSION}: upgrade duckhui."
        )
    return Stored(
        database,
        own,
        meta["kind"],
        request_from_json(meta["request"]),
        meta["time_zone"],
        meta["source_schema"],
        json.loads(meta["column_types"]),
        meta["decimals"],
        meta["fingerprint"],
        meta["format_version"],
        json.loads(meta.get("search_path") or "[]"),
    )
