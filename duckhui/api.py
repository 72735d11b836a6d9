"""The Python functions. Their keywords are the options in `request/options.py`."""

import importlib.util
import inspect
import os
from collections.abc import Callable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckhui.engine import calls
from duckhui.errors import OptionError, StoreError
from duckhui.files.formats import lines_of
from duckhui.files.options import ReadOptions
from duckhui.files.replacing import replacing
from duckhui.plan import PLANS
from duckhui.plan.input.source import is_parquet, relation
from duckhui.request import FUNCTIONS, OPTIONS, checked, checks, suggest
from duckhui.store.publish import publish_stream

Call = TypeVar("Call", bound=Callable[..., Any])
Connection = DuckDBPyConnection | None
Folder = str | PathLike[str] | None


def _with_options_of(function: str) -> Callable[[Call], Call]:
    """Spell out `**options` for help() and for completion in notebooks."""

    def describe(call: Call) -> Call:
        keywords = FUNCTIONS[function].keywords
        signature = inspect.signature(call)
        *named, _ = signature.parameters.values()
        named += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=OPTIONS[name].default)
            for name in keywords
        ]
        call.__signature__ = signature.replace(parameters=named)  # type: ignore[attr-defined]
        lines = (f"{name}: {OPTIONS[name].help}" for name in keywords)
        call.__doc__ = "\n".join([inspect.cleandoc(call.__doc__ or ""), "", *lines])
        return call

    return describe


def _run_anywhere(
    function: str, con: Connection, arguments: dict[str, Any], cluster: Any, scratch: Folder
) -> DuckDBPyRelation:
    if cluster is None:
        if scratch is not None:
            raise OptionError("scratch is for a cluster. Here, DuckDB's temp_directory is used.")
        return calls.run(function, con, arguments)
    if not importlib.util.find_spec("distributed"):
        raise OptionError("A cluster needs Dask: pip install 'duckhui[dask]'.")
    from duckhui.cluster.calls import run

    return run(function, con, arguments, cluster, None if scratch is None else fspath(scratch))


@_with_options_of("hui_bundles")
def bundles(source: Any, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """The bundles that earn the most beyond chance, best first. It needs no threshold.

    `source` is as for `mine`. By default there are up to 20, of 2 to 4 items and in 5 baskets or more.
    """
    return calls.run("hui_bundles", con, {"source": source, **options})


@_with_options_of("hui_contrast")
def contrast(source: Any, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """What sets each `segment` apart: its bundles that are more frequent there than elsewhere.

    `source` is as for `mine`, and the defaults are those of `bundles`. min_length=1 admits single items.
    """
    return calls.run("hui_contrast", con, {"source": source, **options})


@_with_options_of("hui_mine")
def mine(
    source: Any,
    *,
    con: Connection = None,
    cluster: Any = None,
    scratch: Folder = None,
    **options: Any,
) -> DuckDBPyRelation:
    """The itemsets that earn the most: itemset, utility, support, share.

    `source` has one row for each line of a basket. It is a table's name, a path, a query in
    parentheses, a pandas or Polars frame, an Arrow table or a DuckDB relation. A list of baskets
    does too, each a list of items or a dict from item to amount.

    With `cluster`, a Dask Client or a scheduler's address, the workers mine a glob of Parquet files.
    `scratch` is a folder that they all share.
    """
    return _run_anywhere("hui_mine", con, {"source": source, **options}, cluster, scratch)


@_with_options_of("hui_score")
def score(
    source: Any, itemsets: Any, *, con: Connection = None, **options: Any
) -> DuckDBPyRelation:
    """What given itemsets earn in `source`, and why: each member's part, lift, bond and more.

    `itemsets` is anything `source` can be, with a column `itemset`, or a list of lists.
    """
    return calls.run("hui_score", con, {"source": source, "itemsets": itemsets, **options})


@_with_options_of("hui_baskets")
def baskets(
    source: Any, itemset: Any, *, con: Connection = None, **options: Any
) -> DuckDBPyRelation:
    """The baskets that hold one itemset: basket, utility, basket_utility."""
    return calls.run("hui_baskets", con, {"source": source, "itemset": itemset, **options})


@_with_options_of("hui_rules")
def rules(source: Any, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """Rules from the mined itemsets, with each member in turn as the consequent."""
    return calls.run("hui_rules", con, {"source": source, **options})


@_with_options_of("hui_recommend")
def recommend(
    source: Any, carts: Any, *, con: Connection = None, **options: Any
) -> DuckDBPyRelation:
    """For each cart, the best three items that it lacks, with the rule that speaks for each.

    `carts` is anything `source` can be, such as a list of lists, and needs no utility.
    """
    return calls.run("hui_recommend", con, {"source": source, "carts": carts, **options})


@_with_options_of("hui_windows")
def windows(
    source: Any,
    *,
    con: Connection = None,
    cluster: Any = None,
    scratch: Folder = None,
    **options: Any,
) -> DuckDBPyRelation:
    """The itemsets of each sliding window: window_start, window_end, complete, then as `mine`."""
    return _run_anywhere("hui_windows", con, {"source": source, **options}, cluster, scratch)


@_with_options_of("hui_changes")
def changes(source: Any, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """How each window's itemsets differ from those of the window before."""
    return calls.run("hui_changes", con, {"source": source, **options})


@_with_options_of("hui_filter")
def cumulative_filter(source: Any, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """THUI-Mine's filter at the end of each window: window_start, pair, start, twu."""
    return calls.run("hui_filter", con, {"source": source, **options})


@_with_options_of("hui_candidates")
def candidates(source: Any, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """How many candidates each window generates and keeps: window_start, length, generated, kept."""
    return calls.run("hui_candidates", con, {"source": source, **options})


def explain(
    source: Any,
    *arguments: Any,
    function: str | None = None,
    con: Connection = None,
    **options: Any,
) -> str:
    """The SQL that a call generates, as text to read or run. Nothing is mined.

    `function` is a name such as 'rules' or 'hui_rules'. It defaults to 'windows' if there is a
    `slide`, and else to 'mine'.
    """
    name = function or ("windows" if "slide" in options else "mine")
    name = "hui_" + name.removeprefix("hui_").removeprefix("cumulative_")
    if name not in PLANS:
        raise OptionError(f"function must be one of {', '.join(PLANS)}, not {function!r}.")
    positional = dict(zip(FUNCTIONS[name].positional, (source, *arguments), strict=False))
    with calls.planned(name, con, positional | options) as (_, query):
        return query


@_with_options_of("hui_create_stream")
def create_stream(
    name: str, source: Any, *, con: Connection = None, **options: Any
) -> DuckDBPyRelation:
    """Store `windows` with these options in the schema `name`, for `refresh` to keep current."""
    return calls.run("hui_create_stream", con, {"name": name, "source": source, **options})


@_with_options_of("hui_create_index")
def create_index(
    name: str, source: Any, *, con: Connection = None, **options: Any
) -> DuckDBPyRelation:
    """Store the source's baskets in the schema `name`, laid out for `mine_index`."""
    return calls.run("hui_create_index", con, {"name": name, "source": source, **options})


@_with_options_of("hui_mine_index")
def mine_index(name: str, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """As `mine`, from a stored index, within the connection's memory_limit."""
    return calls.run("hui_mine_index", con, {"name": name, **options})


@_with_options_of("hui_refresh")
def refresh(name: str, *, con: Connection = None, **options: Any) -> DuckDBPyRelation:
    """Bring a stream or an index up to date with its source, and say what that took."""
    return calls.run("hui_refresh", con, {"name": name, **options})


def drop(name: str, *, con: Connection = None) -> DuckDBPyRelation:
    """Remove a stream or an index. Anything else in its schema stays."""
    return calls.run("hui_drop", con, {"name": name})


def list_stored(*, con: Connection = None) -> DuckDBPyRelation:
    """The streams and indexes of the current database."""
    return calls.run("hui_list", con, {})


def publish(name: str, target: str | PathLike[str], *, con: Connection = None) -> None:
    """Copy a stream's views to a DuckDB file (.duckdb or .db) or a folder of Parquet files.

    An earlier publication is replaced at once, even while a dashboard reads it.
    """
    with calls.own_errors(StoreError):
        publish_stream(con or calls.default_connection(), name, Path(target))


def read(
    path: str | PathLike[str],
    *,
    columns: Sequence[str] = (),
    text: Sequence[str] = (),
    con: Connection = None,
    **options: Any,
) -> DuckDBPyRelation:
    """A file or glob as a relation: CSV, TSV, compressed or not, xlsx, Parquet, JSON lines or SPMF.

    Only `columns` are read, if given. Those in `text` are ids or names, and are never altered.
    Where a file leaves something open, the error names the option that settles it: decimal,
    date_order, encoding, delimiter, sheet or header_row. `layout` is 'baskets' for a basket to a
    line, or 'wide' for a column to an item. There, `text` names the columns that are no items.
    """
    from duckhui.files.sources import read_everything  # Imports Arrow, as connecting need not.

    for name in options.keys() - ReadOptions._fields:
        raise OptionError(f"read has no option {name}{suggest(name, ReadOptions._fields)}")
    wanted, as_text = checked("columns", checks.texts, columns), checked("text", checks.texts, text)
    con = con or calls.default_connection()
    with calls.own_errors():
        if is_parquet(fspath(path)) and not wanted and not options.get("layout"):
            return con.sql(f"FROM {relation('path', fspath(path))}")
        return con.from_arrow(
            read_everything(fspath(path), ReadOptions(**options), wanted, as_text)
        )


@_with_options_of("to_spmf")
def to_spmf(
    source: Any, path: str | PathLike[str], *, con: Connection = None, **options: Any
) -> int:
    """Write the sales as input for SPMF or PAMI.

    They take whole numbers only. Returns the power of ten by which utilities were multiplied.
    """
    target = Path(path)
    is_path = isinstance(source, str | PathLike) and os.path.exists(source)
    if is_path and target.exists() and target.samefile(source):
        raise OptionError(f"{target} is the input: write to another file.")
    lines = calls.run("to_spmf", con, {"source": source, **options})
    with replacing(target) as draft, draft.open("wb") as file:
        file.writelines(lines_of(lines.order("place ASC"), "line"))
    scale = (
        lines.filter("line LIKE '#%'").project(r"regexp_extract(line, '1e-(\d+)', 1)").fetchall()
    )
    return int(10 ** int(scale[0][0])) if scale else 1
