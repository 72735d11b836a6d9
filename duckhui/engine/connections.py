"""Finding the connection that a macro was called on, without keeping it open."""

import itertools
import threading
import weakref

from duckdb import DuckDBPyConnection

from duckhui.engine import spills
from duckhui.engine.quoting import literal
from duckhui.errors import Error
from duckhui.plan.binder import Settings

_numbers = itertools.count(1)
_lock = threading.Lock()
_by_number: "weakref.WeakValueDictionary[int, DuckDBPyConnection]" = weakref.WeakValueDictionary()
_number_of: "weakref.WeakKeyDictionary[DuckDBPyConnection, int]" = weakref.WeakKeyDictionary()


def is_known(con: DuckDBPyConnection) -> bool:
    return con in _number_of


def number_of(con: DuckDBPyConnection) -> int:
    with _lock:
        if con not in _number_of:
            _number_of[con] = next(_numbers)
            _by_number[_number_of[con]] = con
            weakref.finalize(con, spills.close_all_of, _number_of[con])
        return _number_of[con]


def cursor_of(number: int, settings: Settings) -> DuckDBPyConnection:
    """A second connection to the same database. It sees committed rows only, and no temp tables."""
    con = _by_number.get(number)
    if con is None:
        raise Error("The connection is gone: keep a reference to it while its queries run.")
    cursor = quiet(con.cursor())
    if settings.file_search_path:
        _set_unless_locked(cursor, "file_search_path", settings.file_search_path)
    return cursor


def quiet(con: DuckDBPyConnection) -> DuckDBPyConnection:
    """Stop DuckDB from drawing its own progress bar on standard output."""
    _set_unless_locked(con, "enable_progress_bar_print", "false")
    return con


def _set_unless_locked(con: DuckDBPyConnection, name: str, value: str) -> None:
    """Asks first, because a SET that fails would abort an open transaction."""
    if con.execute("SELECT NOT current_setting('lock_configuration')").fetchall()[0][0]:
        con.execute(f"SET {name} = {literal(value)}")
