"""Installing the UDFs in a database and the macros in a connection."""

import contextlib
import importlib
import os
import sys
import threading
import uuid
from collections.abc import Callable
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from duckhui.engine import connections, macros, probe
from duckhui.errors import DataError, StoreError
from duckhui.plan.input.refusals import explain_refusal
from duckhui.plan.search import DECODED_TYPES
from duckhui.plan.stored.catalog import STORAGE_VERSION
from duckhui.runtime import progress

_MOST_ARGUMENTS = 16  # of any UDF. A macro needs one form for each number.
_FOUND = "scope UINTEGER, items {}[], units BIGINT, support BIGINT"
_MEASURES = (  # as mining/chance/measuring.py has them
    "support BIGINT, expected DOUBLE, p_value DOUBLE, antecedent_support BIGINT, units BIGINT, "
    "basket_units BIGINT, top_basket_units BIGINT, customers BIGINT, top_customer_baskets BIGINT, "
    "covered BIGINT, member_units BIGINT[], member_supports BIGINT[]"
)

# Each takes whole lists in one row and answers with rows of this type. See `arrays.answering`.
_ARROW_UDFS = {
    "_hui_spill": ("engine.udfs.sales:add_lines", ""),  # But see `arrays.consuming` for this one.
    "_hui_open_spill": ("engine.udfs.sales:open_spill", "token BIGINT"),
    "_hui_search": ("engine.udfs.search:search", _FOUND.format("UINTEGER")),
    **{
        f"_hui_search_{type_.lower()}": ("engine.udfs.search:search", _FOUND.format(type_))
        for type_ in DECODED_TYPES
    },
    "_hui_measure": ("engine.udfs.chance:measure", f"asked_id BIGINT, {_MEASURES}"),
    "_hui_bundles": (
        "engine.udfs.chance:bundles",
        f"scope UINTEGER, items UINTEGER[], place BIGINT, {_MEASURES}",
    ),
    "_hui_contrast": (
        "engine.udfs.contrast:contrast",
        f"scope UINTEGER, items UINTEGER[], place BIGINT, {_MEASURES}, rest_support BIGINT, "
        "contrast_p_value DOUBLE",
    ),
    "_hui_suggest": ("engine.udfs.suggest:suggest", "cart_id BIGINT, place BIGINT, rule_id BIGINT"),
    "_hui_filter": (
        "engine.udfs.thui:slide_filter",
        "scope UINTEGER, low UINTEGER, high UINTEGER, ordinal BIGINT, twu BIGINT, window_twu BIGINT",
    ),
    "_hui_join": ("engine.udfs.thui:join", "scope UINTEGER, items UINTEGER[]"),
    "_hui_extend": ("engine.udfs.thui:extend", "scope UINTEGER, key BIGINT"),
    "_hui_search_index": ("engine.udfs.index:search_index", _FOUND.format("UINTEGER")),
    "_hui_store": (
        "engine.udfs.store:act",
        "name VARCHAR, kind VARCHAR, action VARCHAR, windows_mined BIGINT, windows_removed BIGINT, "
        "itemsets BIGINT, seconds DOUBLE",
    ),
}
_TEXT_UDFS: dict[str, tuple[Callable[..., str], list[Any] | None]] = {
    "_hui_plan": (macros.start_planning, None),
    "_hui_observe": (probe.observe, ["VARCHAR"]),
    "_hui_resume": (probe.resume_planning, ["VARCHAR"]),
    "_hui_refusal": (explain_refusal, None),
}


def _loaded_on_first_call(path: str, row_type: str) -> Callable[..., Any]:
    """Numba takes longer to import than all else together, so connecting does without it."""
    module, _, name = path.partition(":")
    default = StoreError if module in ("engine.udfs.store", "engine.udfs.index") else DataError

    def udf(*arguments: Any) -> Any:
        from duckhui.engine.arrays import answering, consuming

        def compute(*arguments: Any) -> Any:  # Inside `answering`, a Ctrl-C in the import counts.
            return getattr(importlib.import_module(f"duckhui.{module}"), name)(*arguments)

        return (answering if row_type else consuming)(compute, default)(*arguments)

    return udf


# DuckDB holds no reference of its own to a UDF once the connection that made it has closed.
_CALLABLES = {name: _loaded_on_first_call(*udf) for name, udf in _ARROW_UDFS.items()}
_lock = threading.Lock()


def install_udfs(con: DuckDBPyConnection) -> None:
    with _lock:
        if connections.is_known(con):
            return
        # A cursor commits on its own, so no ROLLBACK of the caller's can take the UDFs away.
        # They belong to the database, so another connection may have made them already.
        with con.cursor() as cursor, contextlib.suppress(duckdb.CatalogException):
            _create_udfs(cursor)
        if not _sees_udfs(con):
            _lend_udfs(con)
        connections.number_of(con)


def _sees_udfs(con: DuckDBPyConnection) -> bool:
    """A transaction that began before they were made does not."""
    try:
        con.sql(f"SELECT {[*_ARROW_UDFS][-1]}(1)")  # Unlike `execute`, this cannot abort it.
    except duckdb.CatalogException:
        return False
    return True


def _lend_udfs(con: DuckDBPyConnection) -> None:
    """Make copies inside the open transaction, and temp macros that lead to them.

    The copies need names of their own, or they would conflict with those that it cannot see.
    """
    suffix = f"_{uuid.uuid4().hex}"
    _create_udfs(con, suffix)
    counts = {name: len(types) for name, (_, types) in _TEXT_UDFS.items() if types}
    for name in (*_TEXT_UDFS, *_ARROW_UDFS):
        lengths = [counts[name]] if name in counts else range(1, _MOST_ARGUMENTS + 1)
        lists = (", ".join(f"_hui_{at}" for at in range(length)) for length in lengths)
        overloads = ", ".join(f"({each}) AS {name}{suffix}({each})" for each in lists)
        con.execute(f"CREATE TEMP MACRO {name}{overloads}")


def _create_udfs(cursor: Any, suffix: str = "") -> None:
    for name, (function, parameters) in _TEXT_UDFS.items():
        cursor.create_function(
            name + suffix, function, parameters, "VARCHAR", null_handling="special"
        )
    for name, (_, row_type) in _ARROW_UDFS.items():
        cursor.create_function(
            name + suffix,
            _CALLABLES[name],
            None,
            f"STRUCT(error VARCHAR, rows STRUCT({row_type})[])" if row_type else "VARCHAR",
            type="arrow",
            null_handling="special",
            side_effects=True,  # Else DuckDB may run it while planning, as for EXPLAIN.
        )


def register(con: DuckDBPyConnection) -> DuckDBPyConnection:
    """Add duckhui's SQL functions to a connection or cursor, and return it.

    Nothing is written to the database, and calling this again does no harm.
    """
    install_udfs(con)
    con.execute(macros.definitions(connections.number_of(con)))
    return con


def connect(*arguments: Any, **keywords: Any) -> DuckDBPyConnection:
    """Like `duckdb.connect`, with duckhui's SQL functions added."""
    options = dict(zip(("database", "read_only", "config"), arguments, strict=False)) | keywords
    try:
        _create_for_older_readers(**options)
        return register(quiet_in_a_pipe(duckdb.connect(*arguments, **keywords)))
    except duckdb.IOException as error:
        if "set lock" not in str(error):
            raise
        raise LockedError(
            f"{options['database']} is locked by another process, such as a dashboard: close that, "
            "or point it at a copy made with `duckhui publish`."
        ) from error


class LockedError(StoreError, duckdb.IOException):
    """Another process holds the database file."""


def _create_for_older_readers(
    database: Any = "", read_only: bool = False, config: dict[str, Any] | None = None
) -> None:
    """BI drivers embed DuckDB 1.4, which cannot open a file in a later format.

    The file is made apart, because every connection to an open file must have the same config.
    """
    name = os.fspath(database)
    is_path = name and ":" not in os.path.splitdrive(name)[1]
    if is_path and not read_only and not os.path.exists(os.path.expanduser(name)):
        duckdb.connect(
            name, config={"storage_compatibility_version": STORAGE_VERSION, **(config or {})}
        ).close()


def quiet_in_a_pipe(con: DuckDBPyConnection) -> DuckDBPyConnection:
    """Under `python -c`, DuckDB draws its progress bar even into a pipe."""
    return con if progress.is_watched(sys.stdout) else connections.quiet(con)
