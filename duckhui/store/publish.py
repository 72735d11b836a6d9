"""Copies of a stream's views for dashboards, which would otherwise lock the stream's file."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from duckhui.engine.quoting import identifier, literal
from duckhui.errors import StoreError
from duckhui.files.parquet import write_parquet
from duckhui.files.replacing import beside, drafting, replacing, tokens_beside
from duckhui.plan.input.source import is_database
from duckhui.plan.stored.catalog import STORAGE_VERSION, Stored, find_stored
from duckhui.store.objects import MARK, list_objects
from duckhui.store.stream.layout import VIEWS, column_comments

_PUBLISHED = "Published by duckhui, and replaced by the next publication."
_MARK = ".duckhui"  # in a published folder that is no link
_CAN_SWAP_LINKS = os.name != "nt"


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


def _views(cursor: DuckDBPyConnection, stored: Stored) -> list[str]:
    """A stream of an earlier release lacks `latest_changes` until its next refresh."""
    objects = list_objects(lambda query: cursor.execute(query).fetchall(), stored)
    is_current = ("VIEW", "latest_changes", MARK) in objects
    return [view for view in VIEWS if is_current or view != "latest_changes"]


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
            views = _views(cursor, stored)
            for view in views:
                cursor.execute(f"CREATE TABLE {copy}.main.{view} AS FROM {stored.schema}.{view}")
                cursor.execute(f"COMMENT ON TABLE {copy}.main.{view} IS '{_PUBLISHED}'")
            cursor.execute(column_comments(f"{copy}.main", views))
            if stored.name.lower() != target.stem.lower():  # Else `name.view` reads the tables.
                schema = f"{copy}.{identifier(stored.name)}"
                cursor.execute(f"CREATE SCHEMA {schema}; USE {copy}")
                for view in views:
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
    is_plain = target.is_dir() and not target.is_symlink()
    if is_plain:
        is_free = (target / _MARK).exists() or not any(target.iterdir())
    elif target.is_symlink():
        is_free = target.resolve().name.startswith(beside(target, "published", "").name)
    else:
        is_free = not target.exists()
    if not is_free:
        raise StoreError(f"{target} holds something other than a publication: choose another name.")
    try:
        with drafting(target) as (work, token):
            files = work / "files"
            files.mkdir()
            cursor.begin()
            for view in _views(cursor, stored):
                write_parquet(cursor.sql(f"FROM {stored.schema}.{view}"), files / f"{view}.parquet")
            if (target / _MARK).exists() or not _swap_link(files, target, token):
                _move_files(files, target)
    finally:
        _remove_unlinked(target)


def _swap_link(files: Path, target: Path, token: str) -> bool:
    """A link can be swapped at once, and a full folder cannot. False where there are no links."""
    if not _CAN_SWAP_LINKS:
        return False
    folder, link = beside(target, "published", token), files.with_name("link")
    try:
        link.symlink_to(folder.name, target_is_directory=True)
    except OSError:
        return False
    files.rename(folder)
    if target.is_dir() and not target.is_symlink():
        target.rmdir()
    link.replace(target)
    return True


def _move_files(files: Path, target: Path) -> None:
    if target.is_symlink():
        target.unlink()
    target.mkdir(exist_ok=True)
    (target / _MARK).write_text(_PUBLISHED)
    for file in (files / f"{view}.parquet" for view in VIEWS):
        if file.exists():
            file.replace(target / file.name)
        else:
            (target / file.name).unlink(missing_ok=True)


def _remove_unlinked(target: Path) -> None:
    """Earlier publications, and those of writers that were killed."""
    for token in tokens_beside(target, "published"):
        folder = beside(target, "published", token)
        # In this order: a writer links its folder before it gives up its draft.
        if beside(target, "draft", token).exists() or target.resolve() == folder.resolve():
            continue
        with contextlib.suppress(OSError):  # Someone has put a file of their own there.
            for view in VIEWS:
                (folder / f"{view}.parquet").unlink(missing_ok=True)
            folder.rmdir()
