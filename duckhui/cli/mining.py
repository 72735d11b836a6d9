"""duckhui bundles, contrast, mine, windows, changes, rules, recommend and to-spmf."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

import duckhui
from duckhui.cli import hints
from duckhui.cli import output as out
from duckhui.cli.flags import as_flags
from duckhui.cli.mined import MOST_ROWS_SHOWN, Mined
from duckhui.cli.period import find_period
from duckhui.cli.sources import opened_carts, opened_sales, split_flags
from duckhui.engine.quoting import identifier, literal
from duckhui.errors import OptionError
from duckhui.report import labels, tables
from duckhui.report.wording import RANKED_BY
from duckhui.request import THRESHOLDS

_MOST_NOTES = 3
_WHY_NONE = {
    "bundles": hints.why_no_bundles,
    "contrast": hints.why_no_contrast,
    "recommend": hints.why_no_suggestions,
}


def _defaults(options: dict[str, Any]) -> dict[str, Any]:
    """What an analyst would ask first, as far as the flags leave it open."""
    if options.keys() & set(THRESHOLDS):
        return {}
    defaults: dict[str, Any] = {"top_k": 20, "min_length": 2, "max_length": 4, "min_support": 2}
    fewest = max(options.get("min_length", 0), len(options.get("containing", ())))
    if "antecedent" in options or options.get("max_length") == 1:
        del defaults["min_length"]
    if "antecedent" in options or fewest > defaults["max_length"]:
        del defaults["max_length"]
    elif "consequent" in options and not fewest:
        defaults["max_length"] = 2
    if options.get("kind") == "maximal":
        del defaults["top_k"]
    return {name: value for name, value in defaults.items() if name not in options}


def run(
    command: str,
    file: str,
    table: str | None,
    output: Path | None,
    format_: str | None,
    time_zone: str | None,
    flags: dict[str, Any],
    ids: bool,
    measures: bool,
    period: str | None,
) -> None:
    given = {"table": table, **flags, "files": None, "time_zone": time_zone, "period": period}
    options, reading = split_flags(flags)
    out.check_destination(output, format_, file)
    is_report = output is not None and output.suffix.lower() == ".html"
    if measures and format_ == "spmf":
        raise OptionError("SPMF's format has no place for --measures: use csv or json.")
    if period and (not is_report or "ts" in options):
        raise OptionError("--period is for a report (-o report.html) that has no --ts.")
    of_bundles = command in ("bundles", "contrast") or options.get("kind") == "bundles"
    defaults = {} if of_bundles or command == "recommend" else _defaults(options)
    options |= defaults

    @contextlib.contextmanager
    def opened(function: str, own: dict[str, Any]) -> Iterator[tuple[DuckDBPyConnection, str]]:
        with opened_sales(function, file, table, own, reading) as (con, sales):
            if time_zone:
                con.execute(f"SET TimeZone = {literal(time_zone)}")
            yield con, sales

    with opened(f"hui_{command}", options) as (con, sales):
        with opened_carts(con, options, reading) as carts:
            result = getattr(duckhui, command)(sales, con=con, **options | carts)
        if defaults:
            print(f"No threshold given, so using: {as_flags(defaults)}", file=sys.stderr)
        mined = Mined(command, con, sales, options, result)
        if command in ("mine", "windows") and not of_bundles:
            leading = mined.groups + ["window_start"] * (command == "windows")
            mined = replace(mined, result=result.order(_best_first(leading, mined.request.measure)))
        why_none = ""
        if command in _WHY_NONE and out.count(result) == 0:
            why_none = _WHY_NONE[command](con, sales, options)
            print(why_none, file=sys.stderr)
        if output and is_report:
            from duckhui.cli.reporting import Origin, write_report

            used = {name: value for name, value in (given | options).items() if value is not None}
            origin = Origin(
                name=", ".join(filter(None, [Path(file).name, table])),
                flags=as_flags(used) + " --ids" * ids,
                period=None if "ts" in options else find_period(opened, options, period),
            )
            write_report(output, mined, origin, ids, why_none)
            _advise(mined)
        elif output or format_:
            rows = mined.with_measures(mined.result) if measures else mined.result
            out.write(rows, output, format_)
        else:
            _print(mined, ids)


def run_on_cluster(
    command: str, file: str, output: Path | None, format_: str | None, time_zone: str | None,
    flags: dict[str, Any],
) -> None:  # fmt: skip
    """Without all that would read the lines here: a report, scores, and roles from the header."""
    options, _ = split_flags(flags)
    out.check_destination(output, format_, file)
    if output and output.suffix.lower() == ".html":
        raise OptionError("A report reads every line here: with --cluster, write another format.")
    if defaults := _defaults(options):
        print(f"No threshold given, so using: {as_flags(defaults)}", file=sys.stderr)
    with out.opened(":memory:") as con:
        if time_zone:
            con.execute(f"SET TimeZone = {literal(time_zone)}")
        result = getattr(duckhui, command)(file, con=con, **options, **defaults)
        groups = result.columns[: len(set(options.get("group_by", ())))]
        leading = groups + ["window_start"] * (command == "windows")
        result = result.order(_best_first(leading, options.get("measure", "total")))
        if output or format_:
            return out.write(result, output, format_)
        records = tables.records_of(result.limit(MOST_ROWS_SHOWN))
        note = out.shortened(len(records), out.count(result))
        out.print_table(tables.tabulate(result.columns, records, groups), note)


def _print(mined: Mined, ids: bool) -> None:
    total, limit = out.count(mined.result), mined.rows_shown
    # Of many windows, the newest matter most.
    skipped = max(total - limit, 0) if mined.request.slide and not mined.groups else 0
    shown = mined.for_people(mined.result.limit(limit, skipped))
    records = tables.records_of(shown)
    notes = labels.alias_notes(records, mined.aliases())
    if len(notes) > _MOST_NOTES + 1:
        notes[_MOST_NOTES:] = [
            f"{len(notes) - _MOST_NOTES} more of these items have several names."
        ]
    labels.tell_apart(records, ids)
    cells = tables.tabulate(shown.columns, records, mined.groups)
    out.print_table(cells, out.shortened(len(records), total))
    for note in notes:
        print(note, file=sys.stderr)
    _advise(mined)


def _advise(mined: Mined) -> None:
    notes = []
    if mined.command in ("mine", "bundles", "contrast") and not mined.request.containing:
        notes.append(hints.of_charges(mined.result))
    if mined.command == "mine" and not mined.groups:
        notes.append(hints.of_near_copies(mined.result, mined.options))
    for note in filter(None, notes):
        print(tables.visible(note), file=sys.stderr)


def _best_first(leading: list[str], measure: str) -> str:
    return ", ".join(
        [*map(identifier, leading), f"{RANKED_BY[measure]} DESC", "len(itemset)", "itemset"]
    )


def convert(file: str, table: str | None, output: Path, flags: dict[str, Any]) -> None:
    options, reading = split_flags(flags)
    out.refuse_to_overwrite(output, file)
    with opened_sales("to_spmf", file, table, options, reading) as (con, sales):
        factor = duckhui.to_spmf(sales, output, con=con, **options)
    if factor > 1:
        print(
            f"SPMF takes whole numbers, so utilities are multiplied by {factor:,}.", file=sys.stderr
        )
