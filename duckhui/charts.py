"""Altair charts of results, for notebooks. They need `duckhui[charts]`."""

import contextlib
from collections import defaultdict
from typing import Any

import duckdb
from duckdb import DuckDBPyRelation

from duckhui.engine import calls
from duckhui.errors import OptionError
from duckhui.report import drawing
from duckhui.report.labels import tell_apart
from duckhui.report.pairs import fold_pairs
from duckhui.report.tables import Record, records_of
from duckhui.report.wording import EARNINGS


def _records(
    result: Any, made_by: str, *needed: str, order: str = "", top: int | None = None
) -> list[Record]:
    """`result` is a relation, or a frame or an Arrow table made from one."""
    with calls.own_errors(), contextlib.ExitStack() as stack:
        if not isinstance(result, DuckDBPyRelation):
            con = stack.enter_context(duckdb.connect())
            result = con.sql(f"FROM {stack.enter_context(calls.as_view(con, 'result', result))}")
        if not set(needed) <= set(result.columns):
            raise OptionError(
                f"This chart needs the columns {', '.join(needed)}, as {made_by} gives them."
            )
        result = result.order(order) if order else result
        records = records_of(result if top is None else result.limit(top))
    tell_apart(records)
    return records


def bundles(scores: Any, top: int = 20) -> Any:
    """The best bundles as bars, split by what each member earns. Takes a result of `score`."""
    needed, order = ("itemset", "utility", "item_utilities"), "utility DESC, len(itemset), itemset"
    records = _records(scores, "duckhui.score", *needed, order=order, top=top)
    return drawing.members(records, EARNINGS.amount)


def excess(result: Any, top: int = 20) -> Any:
    """Each bundle's earnings, split into chance and excess. Takes a result of `bundles` or `score`.

    An itemset that sells less often than chance has no excess.
    """
    order = "excess_utility DESC NULLS LAST, len(itemset), itemset"
    needed = "itemset", "utility", "excess_utility"
    records = _records(result, "duckhui.bundles", *needed, order=order, top=top)
    return drawing.excess(records, EARNINGS.amount)


def windows(result: Any, top: int = 8) -> Any:
    """The leading bundles over time. Takes a result of `windows` or `changes`.

    A line has a gap where its bundle is not in the result.
    """
    needed = "window_start", "itemset", "utility"
    records = _records(result, "duckhui.windows", *needed, order="window_start")
    lines = defaultdict(list)
    for record in records:
        groups = list(record.values())[: list(record).index("window_start")]
        lines[repr([groups, record["itemset"], record.get("item_paths")])].append(record)
    leading = sorted(lines.values(), key=lambda line: -sum(each["utility"] for each in line))
    starts = {record["window_start"]: record.get("complete", True) for record in records}
    title = "The leading combinations, window by window"
    return drawing.history(leading[:top], starts, EARNINGS.amount, title)


def rules(result: Any, top: int = 20) -> Any:
    """The confidence and lift of the rules that earn most. Takes a result of `rules`.

    A pair is shown once, in its surer direction.
    """
    needed = "antecedent", "consequent", "utility", "confidence", "lift"
    order = (
        "utility DESC, len(antecedent), list_sort(list_append(antecedent, consequent)), consequent"
    )
    records = _records(result, "duckhui.rules", *needed, order=order, top=2 * top)
    return drawing.confidence(fold_pairs(records)[:top], EARNINGS.amount)
