"""Running one call from Python: the connection, frames as sources, and errors."""

import contextlib
import importlib
import re
import threading
import uuid
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckhui.engine import spills
from duckhui.engine.binders import DirectBinder
from duckhui.engine.connections import number_of
from duckhui.engine.quoting import identifier
from duckhui.engine.registry import install_udfs, quiet_in_a_pipe
from duckhui.errors import DataError, Error, LimitError, OptionError, StoreError, as_own, sentence
from duckhui.files.options import ReadOptions
from duckhui.plan import plan, thui
from duckhui.plan.input.keys import collation_of
from duckhui.plan.input.source import is_file, is_parquet, view_kind
from duckhui.plan.recommend import read_carts
from duckhui.plan.stored.calls import STORED_PLANS
from duckhui.request import make_request
from duckhui.runtime import interrupts

_per_thread = threading.local()
_NOT_IN_ARROW = re.compile(r"\b(U?HUGEINT|BIGNUM|BIT|TIME WITH TIME ZONE)\b")  # They cross as text.


def run(
    function: str, con: DuckDBPyConnection | None, arguments: Mapping[str, Any]
) -> DuckDBPyRelation:
    """Mine now, and return a relation that holds the rows."""
    with planned(function, con, arguments) as (con, query):
        try:
            return held_rows(con, query)
        except duckdb.OutOfMemoryException:
            if (algorithm := arguments.get("algorithm")) not in thui.ALGORITHMS:
                raise
            raise LimitError(
                f"The candidates of '{algorithm}' do not fit in memory_limit: raise that, or use "
                "algorithm := 'coui', which spills."
            ) from None


def held_rows(con: DuckDBPyConnection, query: str) -> DuckDBPyRelation:
    relation: Any = con.sql(query)
    if hasattr(DuckDBPyRelation, "materialize"):  # DuckDB 2
        return relation.materialize()  # type: ignore[no-any-return]
    table, columns = through_arrow(relation)
    return con.from_arrow(table).project(columns)


def through_arrow(relation: DuckDBPyRelation) -> tuple[Any, str]:
    """A table, and a select list that undoes the trip.

    Arrow lacks some types, collations and repeated names.
    """
    types = [str(type_) for type_ in relation.types]
    places = [f"column_{place}" for place in range(len(types))]
    sent = (
        f"#{number}{'::VARCHAR' * bool(_NOT_IN_ARROW.search(type_))} AS {place}"
        for number, (place, type_) in enumerate(zip(places, types, strict=True), start=1)
    )
    relation, names = relation.project(", ".join(sent)), relation.columns
    collations = (
        collation_of(f"any_value({place})") if type_ == "VARCHAR" else "''"
        for place, type_ in zip(places, types, strict=True)
    )
    _, *found = relation.limit(0).aggregate(", ".join(["count(*)", *collations])).fetchall()[0]
    columns = ", ".join(
        f"{place}::{type_}{f' COLLATE {collation}' * bool(collation)} AS {identifier(name)}"
        for place, type_, collation, name in zip(places, types, found, names, strict=True)
    )
    return relation.to_arrow_table(), columns


@contextlib.contextmanager
def planned(
    function: str, con: DuckDBPyConnection | None, arguments: Mapping[str, Any]
) -> Iterator[tuple[DuckDBPyConnection, str]]:
    """A connection and the SQL of the call, which is valid inside the block."""
    kind = StoreError if function in STORED_PLANS else DataError
    with own_errors(kind), contextlib.ExitStack() as registrations:
        is_own = con is None
        con = quiet_in_a_pipe(default_connection()) if con is None else con
        install_udfs(con)
        registrations.callback(spills.close_all_of, number_of(con))
        arguments = dict(arguments)
        if function not in STORED_PLANS and needs_reading(arguments["source"]):
            from duckhui.files import reading, sources

            request = make_request(function, arguments | _stand_ins(arguments))
            with compiler_loading():
                opened = reading.opened(
                    [request.source], ReadOptions(), sources.expected_names(request)
                )
                lines = sources.lines_for(registrations.enter_context(opened), request, con)
            view = as_view(con, view_kind(request.source), lines)
            arguments["source"] = registrations.enter_context(view)
        if needs_reading(arguments.get("carts")):
            view = read_cart_file(con, arguments, ReadOptions())
            arguments["carts"] = registrations.enter_context(view)
        for name in arguments.keys() & {"source", "itemsets", "carts"}:
            if not isinstance(arguments[name], str | PathLike | None):
                view = as_view(con, name, arguments[name], is_own)
                arguments[name] = registrations.enter_context(view)
        yield con, plan(make_request(function, arguments), DirectBinder(con))


def needs_reading(source: Any) -> bool:
    """Is it a local file that people save by hand, and so in many ways?"""
    if not isinstance(source, str | PathLike) or "://" in str(source) or is_parquet(str(source)):
        return False
    return isinstance(source, PathLike) or is_file(source)


def _stand_ins(arguments: Mapping[str, Any]) -> dict[str, str]:
    return {name: name for name in ("itemsets", "carts") if name in arguments}


@contextlib.contextmanager
def read_cart_file(
    con: DuckDBPyConnection, arguments: Mapping[str, Any], options: ReadOptions
) -> Iterator[str]:
    """A source text for `carts`, which is read with the same care as the sales."""
    from duckhui.files import reading, sources

    request = make_request("hui_recommend", {**arguments, "source": "source"})
    with reading.opened([request.carts], options, sources.expected_names(request)) as files:
        lines = read_carts(request, lambda own: sources.lines_for(files, own, con))
        with as_view(con, view_kind(request.carts), lines) as view:
            yield view


@contextlib.contextmanager
def compiler_loading() -> Iterator[None]:
    """Import Numba while a file is read, which leaves a core idle."""
    loader = threading.Thread(target=importlib.import_module, args=["numba"])
    loader.start()
    try:
        yield
    finally:
        loader.join()


def default_connection() -> DuckDBPyConnection:
    """DuckDB's own default, or a cursor of it: one connection cannot serve two threads."""
    if threading.current_thread() is threading.main_thread():
        return duckdb.default_connection()
    if not hasattr(_per_thread, "cursor"):
        _per_thread.cursor = duckdb.default_connection().cursor()
    return _per_thread.cursor  # type: ignore[no-any-return]


@contextlib.contextmanager
def as_view(
    con: DuckDBPyConnection, option: str, frame: Any, is_own: bool = False
) -> Iterator[str]:
    """A source text for a Python object. `is_own` says that the caller named no connection."""
    name = f"_hui_{option}_{uuid.uuid4().hex}"
    columns = ""
    if isinstance(frame, DuckDBPyRelation) and is_own:
        # It may be of any connection, so it crosses as Arrow.
        frame, columns = through_arrow(frame)
    elif isinstance(frame, list | tuple):
        from duckhui.files import lists  # Imports Arrow, as connecting need not.

        what = "carts" if option == "carts" else "the source"
        is_itemsets = option == "itemsets"
        frame, columns = lists.of_itemsets(frame) if is_itemsets else lists.of_baskets(frame, what)
    try:
        con.register(name, frame)
    except duckdb.InvalidInputException as error:
        raise OptionError(
            f"{option} must be a name, a path, a frame, an Arrow table or a relation of con, "
            f"but DuckDB cannot read this {type(frame).__name__}"
            + ("." if name in str(error) else f": {sentence(error)}")
        ) from None
    try:
        yield f"(SELECT {columns} FROM {name})" if columns else name
    finally:
        with contextlib.suppress(duckdb.TransactionException):  # Its ROLLBACK will drop the view.
            con.unregister(name)


@contextlib.contextmanager
def own_errors(kind: type[Error] = DataError) -> Iterator[None]:
    """Raise DuckDB's errors, which carry ours out of SQL, as duckhui's."""
    try:
        with interrupts.python_call():
            yield
    except duckdb.Error as error:
        raise as_own(error, kind) from None
