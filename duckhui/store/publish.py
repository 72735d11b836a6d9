"""Copies of a stream's views for dashboards, which would otherwise lock the stream's file."""

import contextlib
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from duckhui.errors import StoreError
from duckhui.files.replacing import replacing
from duckhui.plan.catalog import STORAGE_VERSION, Stored, find_stored
from duckhui.plan.pipeline import identifier, literal
from duckhui.plan.source import is_database
from duckhui.store.stream_layout import VIEWS, column_comments

_PUBLISHED = "Published by duckhui, and replaced by the next publication."


def publish_stream(con: DuckDBPyConnection, name: str, target: Path) -> None:
    (database,) = con.execute("SELECT current_database()").fetchall()[0]
    with con.cursor() as cursor:
        stored = find_stored(
            lambda query: list(cursor.execute(query).fetchall()[0]), database, name
        )
        if stored.kind != "stream":
            raise StoreError(f"{name!r} is an index, and only a stream can be published.")
        if is_database(target.name):
            _to_database(cursor, stored, target)
        else:
            _to_folder(cursor, stored, target)


@contextlib.contextmanager
def _attached(cursor: DuckDBPyConnection, path: Path, options: str) -> Iterator[str]:
    alias = f"duckhui_{uuid.uuid4().hex}"
    cursor.execute(f"ATTACH {literal(str(path))} AS {alias} ({options})")
    try:
        yield alias
    finally:
        with contextlib.suppress(duckdb.TransactionException):  # None is open unless we failed.
            cursor.rollback()
        cursor.execute(f"DETACH {alias}")


def _to_database(cursor: DuckDBPyConnection, stored: Stored, target: Path) -> None:
    with replacing(target) as draft:
        if target.exists() and not _is_publication(cursor, target, draft.with_name("before")):
            raise StoreError(
                f"{target} holds something other than a publication: choose another name."
            )
        with _attached(cursor, draft, f"READ_WRITE, STORAGE_VERSION '{STORAGE_VERSION}'") as copy:
            cursor.begin()  # All views from one moment, whatever is refreshed meanwhile.
            for view in VIEWS:
                cursor.execute(f"CREATE TABLE {copy}.main.{view} AS FROM {stored.schema}.{view}")
                cursor.execute(f"COMMENT ON TABLE {copy}.main.{view} IS '{_PUBLISHED}'")
            cursor.execute(column_comments(f"{copy}.main"))
            if stored.name.lower() != target.stem.lower():  # Else `name.view` reads the tables.
                schema = f"{copy}.{identifier(stored.name)}"
                cursor.execute(f"CREATE SCHEMA {schema}; USE {copy}")
                for view in VIEWS:
                    cursor.execute(f"CREATE VIEW {schema}.{view} AS FROM main.{view}")
                cursor.execute(f"USE {identifier(stored.database)}")
            cursor.commit()
            cursor.execute(f"CHECKPOINT {copy}")  # DETACH would not report a full disk.


def _is_publication(cursor: DuckDBPyConnection, target: Path, spare: Path) -> bool:
    """Is there nothing in the file that replacing it would lose?"""
    files = cursor.execute("SELECT path FROM duckdb_databases() WHERE path IS NOT NULL").fetchall()
    if any(Path(path).resolve() == target.resolve() for (path,) in files):
        return False
    if target.with_name(f"{target.name}.wal").exists():
        return False
    shutil.copyfile(target, spare)  # A dashboard may hold the file's lock.
    try:
        with _attached(cursor, spare, "TYPE duckdb, READ_ONLY") as before:
            comments = (
                f"SELECT DISTINCT comment FROM duckdb_tables() WHERE database_name = '{before}'"
            )
            return cursor.execute(comments).fetchall() == [(_PUBLISHED,)]
    except duckdb.IOException:
        return False


def _to_folder(cursor: DuckDBPyConnection, stored: Stored, target: Path) -> None:
    """The target is a link, because a link can be swapped at once and a full folder cannot."""
    prefix = f".{target.name}.published."
    earlier = target.resolve() if target.is_symlink() else None
    ours = earlier is not None and earlier.name.startswith(prefix)
    if target.is_dir() and earlier is None and not any(target.iterdir()):
        target.rmdir()
    if not ours and (earlier or target.exists()):
        raise StoreError(f"{target} holds something other than a publication: choose another name.")
    with replacing(target) as link, contextlib.ExitStack() as on_failure:
        folder = target.with_name(prefix + uuid.uuid4().hex[:12])
        folder.mkdir()
        on_failure.callback(shutil.rmtree, folder)
        cursor.begin()
        for view in VIEWS:
            path = literal(str(folder / f"{view}.parquet"))
            cursor.execute(f"COPY (FROM {stored.schema}.{view}) TO {path} (FORMAT parquet)")
        link.symlink_to(folder.name, target_is_directory=True)
        on_failure.pop_all()
    if earlier:
        for view in VIEWS:
            (earlier / f"{view}.parquet").unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Someone has put a file of their own there.
            earlier.rmdir()
