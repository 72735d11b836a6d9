"""Gathering what a report shows, from a result and the sales behind it."""

import calendar
import contextlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyRelation

from duckhui.cli import headings
from duckhui.cli import output as out
from duckhui.cli.mined import MOST_ROWS_SHOWN, Mined
from duckhui.engine import calls
from duckhui.engine.binders import DirectBinder
from duckhui.engine.quoting import identifier
from duckhui.plan.overview import plan_overview
from duckhui.plan.scopes.windows import WINDOW_COLUMNS
from duckhui.report import html
from duckhui.report.content import Content, Found, Group, Period, Rows, Sales, Window
from duckhui.report.tables import Record, records_of
from duckhui.report.wording import amount_of, kind_of

_LINES = 8  # in a chart of windows
_CALENDAR = [*calendar.month_name, *calendar.day_name]


class Origin(NamedTuple):
    name: str
    flags: str
    period: Period | None  # if the result has no times of its own


def write_report(path: Path, mined: Mined, origin: Origin, ids: bool, why_none: str) -> None:
    con, request = mined.con, mined.request
    overview = calls.held_rows(con, plan_overview(request, DirectBinder(con)))
    facts = records_of(overview)
    with _placed(mined, overview) as placed:
        groups, found = _groups(mined, facts, placed), _found(mined, placed, why_none)
    whole = facts[0] if facts else {"all_baskets": 0, "all_total": 0}
    sales = Sales(
        name=origin.name,
        baskets=whole["all_baskets"],
        total=whole["all_total"],
        period=origin.period or Period.of(whole, request.ts),
        amount=amount_of(
            request.utility, bool(headings.called(headings.QUANTITY, [request.utility]))
        ),
        has_amounts=mined.has_amounts,
        slide=request.slide,
        width=request.width,
    )
    kind = kind_of(mined.command, request.kind, request.measure)
    html.write(
        path, Content(mined.command, kind, origin.flags, sales, found, groups, mined.aliases(), ids)
    )


@contextlib.contextmanager
def _placed(mined: Mined, overview: DuckDBPyRelation) -> Iterator[DuckDBPyRelation]:
    """The result, with each row's number, its group's place, and whether its window is the lead."""
    pairs = zip(mined.groups, mined.request.groups, strict=True)
    same = "".join(f" AND own.{identifier(n)} IS NOT DISTINCT FROM home.{key}" for n, key in pairs)
    leads = "own.window_start = home.lead_start" if mined.request.slide else "true"
    with (
        calls.as_view(mined.con, "result", mined.result) as result,
        calls.as_view(mined.con, "overview", overview) as homes,
    ):
        yield mined.con.sql(f"""
            SELECT own.*, home.place AS _hui_group, {leads} AS _hui_leads
            FROM (SELECT *, row_number() OVER () AS _hui_order FROM {result}) AS own
            JOIN {homes} AS home ON true {same}
        """)


def _groups(mined: Mined, facts: list[Record], placed: DuckDBPyRelation) -> list[Group]:
    """Where the rows are too many, the lead windows and the largest groups keep theirs."""
    start = "window_start" if mined.request.slide else "NULL::INTEGER"
    part = f"PARTITION BY _hui_group, {start}"
    ranked = placed.project(f"""
        *, {start} AS _hui_start, count(*) OVER ({part}) AS _hui_found,
        row_number() OVER ({part} ORDER BY _hui_order) AS _hui_rank
    """)
    shown = (
        ranked.filter(f"_hui_rank <= {mined.rows_shown}")
        .order("_hui_leads DESC, _hui_start DESC, _hui_group ASC, _hui_rank ASC")
        .limit(MOST_ROWS_SHOWN)
    )
    hidden = {*mined.groups, *WINDOW_COLUMNS}
    rows: dict[int, dict[Any, Rows]] = defaultdict(dict)
    positions: dict[int, int] = defaultdict(int)  # of each group in the result
    for record in records_of(mined.for_people(shown)):
        positions[record["_hui_group"]] = record["_hui_order"]
        own = rows[record["_hui_group"]].setdefault(
            record["_hui_start"], Rows([], record["_hui_found"])
        )
        own.records.append(_without(record, hidden))
    lines = _lines(mined, ranked) if mined.command == "windows" else {}
    if mined.request.segment and len(facts) <= html.MOST_CHARTS:  # Months read best in order.
        facts = sorted(facts, key=lambda fact: positions[fact["place"]])
        key = list(mined.request.groups)[-1]
        if len(mined.groups) == 1 and all(fact[key] in _CALENDAR for fact in facts):
            facts.sort(key=lambda fact: _CALENDAR.index(fact[key]))
    groups: list[Group] = []
    for fact in facts:
        windows = [Window(**each) for each in fact.get("windows") or ()]
        windows = windows or (groups[0].windows if groups else [])
        lead = next((each for each in reversed(windows) if each.start == fact["lead_start"]), None)
        keys = {n: fact[key] for n, key in zip(mined.groups, mined.request.groups, strict=True)}
        if mined.request.segment:
            keys[mined.request.segment] = keys.pop("segment")
        place, baskets, total = fact["place"], fact["basket_count"], fact["total"]
        groups.append(Group(keys, baskets, total, windows, lead, rows[place], lines.get(place, [])))
    return groups


def _without(record: Record, hidden: set[str]) -> Record:
    return {k: v for k, v in record.items() if k not in hidden and not k.startswith("_hui_")}


def _lines(mined: Mined, ranked: DuckDBPyRelation) -> dict[int, list[list[Record]]]:
    itemset = "item_paths, item_levels" if mined.request.levels else "itemset"
    rank = f"min(_hui_rank) FILTER (_hui_leads) OVER (PARTITION BY _hui_group, {itemset})"
    points = (
        ranked.filter(f"_hui_group <= {html.MOST_CHARTS}")
        .project(f"*, {rank} AS _hui_line")
        .filter(f"_hui_line <= {_LINES}")
        .order("_hui_line ASC")
    )
    lines: dict[int, dict[int, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for point in records_of(points):
        lines[point["_hui_group"]][point["_hui_line"]].append(_without(point, set(mined.groups)))
    return {place: list(own.values()) for place, own in lines.items()}


def _found(mined: Mined, placed: DuckDBPyRelation, why_none: str) -> Found:
    request, sums, statuses = mined.request, None, {}
    beyond = {"bundles": "excess_utility", "contrast": "contrast_utility"}.get(mined.command)
    if beyond and not request.max_overlap and not request.containing:
        totals = f"sum(utility) AS utility, sum({beyond}) AS {beyond}"
        (sums,) = records_of(mined.result.aggregate(totals))
    if mined.command == "changes":
        statuses = dict(placed.filter("_hui_leads").aggregate("status, count(*)").fetchall())
    groups = out.count(placed.project("_hui_group").distinct())
    rows = out.count(mined.result)
    is_cut = rows == request.top_k and groups == 1 and mined.command != "recommend"
    return Found(rows, groups, sums, statuses, why_none, is_cut)
