"""Altair charts of results, for notebooks and reports. They need `duckhui[charts]`."""

import contextlib
import datetime
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import duckdb
from duckdb import DuckDBPyRelation

from duckhui.engine import calls
from duckhui.errors import Error, OptionError
from duckhui.report.tables import Record, joined, names, visible

try:
    import altair as alt
except ImportError:
    raise Error(
        "Charts need Altair: install duckhui with its extra, as in duckhui[charts]."
    ) from None

_WIDTH = 620
_NAME_PIXELS = 420
_MEMBERS_APART = 5  # The smaller members of a bundle share one segment.
_PARTS = {"beyond chance": "#2a6fb0", "by chance": "#c4c9cf"}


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
        rows = (result if top is None else result.limit(top)).fetchall()
        return [dict(zip(result.columns, row, strict=True)) for row in rows]


def _group(record: Record, first_own_column: str) -> str:
    """The group columns lead a result."""
    values = list(record.values())[: list(record).index(first_own_column)]
    return "".join(f"{visible(value)}: " for value in values)


def _chart(values: Sequence[Record], title: str) -> alt.Chart:
    return alt.Chart(alt.InlineData(values=list(values)), title=title, width=_WIDTH)


def _by_rank() -> alt.Y:
    axis = alt.Axis(labelLimit=_NAME_PIXELS, title=None)
    return alt.Y("bundle:N", sort=alt.EncodingSortField("rank", op="min"), axis=axis)


def bundles(scores: Any, top: int = 20) -> Any:
    """The best bundles as bars, stacked by what each member earns. Takes a result of `score`."""
    needed, order = ("itemset", "utility", "item_utilities"), "utility DESC, len(itemset), itemset"
    records = _records(scores, "duckhui.score", *needed, order=order, top=top)
    values = []
    for rank, record in enumerate(records, start=1):
        members = sorted(
            zip(record["item_utilities"], names(record), strict=True), key=lambda m: -m[0]
        )
        bundle = f"{rank}. {_group(record, 'itemset')}{joined([name for _, name in members])}"
        if len(members) > _MEMBERS_APART:
            rest = members[_MEMBERS_APART - 1 :]
            members[_MEMBERS_APART - 1 :] = [(sum(u for u, _ in rest), f"{len(rest)} more")]
        values += [
            {
                "bundle": bundle,
                "rank": rank,
                "member": name,
                "place": place,
                "utility": float(utility),
            }
            for place, (utility, name) in enumerate(members, start=1)
        ]
    return (
        _chart(values, "The best bundles, and what each member earns")
        .mark_bar(stroke="white")
        .encode(
            x=alt.X("utility:Q", title="utility"),
            y=_by_rank(),
            color=alt.Color("place:N", title="member, as named"),
            order="place:Q",
            tooltip=["bundle:N", "member:N", "utility:Q"],
        )
    )


def excess(result: Any, top: int = 20) -> Any:
    """Each bundle's earnings, split into chance and excess. Takes a result of `bundles` or `score`.

    An itemset that sells less often than chance has no excess.
    """
    order = "excess_utility DESC NULLS LAST, len(itemset), itemset"
    needed = "itemset", "utility", "excess_utility"
    values = []
    for rank, record in enumerate(
        _records(result, "duckhui.bundles", *needed, order=order, top=top), start=1
    ):
        utility = float(record["utility"])
        beyond = min(max(record["excess_utility"] or 0, 0), max(utility, 0))
        bundle = f"{rank}. {_group(record, 'itemset')}{joined(names(record))}"
        values += [
            {"bundle": bundle, "rank": rank, "part": part, "utility": amount}
            for part, amount in zip(_PARTS, (beyond, utility - beyond), strict=True)
        ]
    colours = alt.Scale(domain=list(_PARTS), range=list(_PARTS.values()))
    return (
        _chart(values, "What each bundle earns, beyond chance and by chance")
        .mark_bar()
        .encode(
            x=alt.X("utility:Q", title="utility"),
            y=_by_rank(),
            color=alt.Color("part:N", scale=colours, title=None),
            order="part:N",
            tooltip=["bundle:N", "part:N", "utility:Q"],
        )
    )


def windows(result: Any, top: int = 8) -> Any:
    """The leading bundles over time. Takes a result of `windows` or `changes`.

    A line has a gap where its bundle is not in the result.
    """
    records = _records(result, "duckhui.windows", "window_start", "itemset", "utility")
    lines: dict[tuple[str, str], dict[Any, float]] = defaultdict(dict)
    titles = {}
    for record in records:
        key = _group(record, "window_start"), repr(record["itemset"])
        titles[key] = key[0] + joined(names(record))
        lines[key][record["window_start"]] = float(record["utility"])
    leading = sorted(lines, key=lambda key: -sum(lines[key].values()))[:top]
    starts = sorted({record["window_start"] for record in records})
    by_time = bool(starts) and isinstance(starts[0], datetime.date)
    values = [
        {
            # Without a zone, the chart shows the time as written, wherever it is opened.
            "start": f"{start:%Y-%m-%dT%H:%M:%S}" if by_time else start,
            "bundle": f"{rank}. {titles[key]}",
            "utility": lines[key].get(start),
        }
        for rank, key in enumerate(leading, start=1)
        for start in starts
    ]
    legend = alt.Legend(labelLimit=_WIDTH, orient="bottom", direction="vertical", title=None)
    return (
        _chart(values, "The leading bundles, window by window")
        .mark_line(point=True)
        .encode(
            x=alt.X("start:T" if by_time else "start:Q", title="window start"),
            y=alt.Y("utility:Q", title="utility"),
            color=alt.Color("bundle:N", legend=legend),
            tooltip=["bundle:N", "utility:Q"],
        )
    )


def rules(result: Any, top: int = 500) -> Any:
    """Rules by confidence and lift, numbered from the one that earns most. Takes a result of `rules`."""
    records = _records(result, "duckhui.rules", "antecedent", "confidence", "lift", top=top)
    values = [
        {
            "rule": f"{_group(record, 'antecedent')}{joined(names(record, 'antecedent'))} → "
            f"{joined(names(record, 'consequent'))}",
            "rank": rank,
            **{name: float(record[name]) for name in ("confidence", "lift", "utility")},
        }
        for rank, record in enumerate(records, start=1)
    ]
    chart = _chart(values, "Rules by confidence and lift").encode(
        x=alt.X("confidence:Q", axis=alt.Axis(format="%"), scale=alt.Scale(padding=30)),
        y=alt.Y("lift:Q", scale=alt.Scale(type="log", nice=False, padding=30)),
        tooltip=["rule:N", "confidence:Q", "lift:Q", "utility:Q"],
    )
    numbers = (
        chart.mark_text(dx=14, fontSize=10)
        .encode(text="rank:Q")
        .transform_filter("datum.rank <= 20")
    )
    return chart.mark_circle(opacity=0.6).encode(size="utility:Q") + numbers
