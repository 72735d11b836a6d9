"""duckhui bundles, mine, windows, changes, rules and to-spmf."""

import sys
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

import duckhui
from duckhui.cli import hints
from duckhui.cli import output as out
from duckhui.cli.flags import as_flags
from duckhui.cli.sources import opened_sales, split_flags
from duckhui.engine.quoting import identifier, literal
from duckhui.request import FUNCTIONS, THRESHOLDS

_ROWS_SHOWN = 100  # unless --top-k asks for more
_MOST_ROWS_SHOWN = 2000
_ONLY_IN_FILES = {"expected_support", "p_value", "top_basket_share", "top_customer_share"}
_OVERLAP = "Itemsets overlap, so their utilities must not be added up."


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
) -> None:
    options, reading = split_flags(flags)
    out.check_destination(output, format_, file)
    of_bundles = command == "bundles" or options.get("kind") == "bundles"
    defaults = {} if of_bundles else _defaults(options)
    options |= defaults
    with opened_sales(f"hui_{command}", file, table, options, reading) as (con, sales):
        if time_zone:
            con.execute(f"SET TimeZone = {literal(time_zone)}")
        result = getattr(duckhui, command)(sales, con=con, **options)
        if defaults:
            print(f"No threshold given, so using: {as_flags(defaults)}", file=sys.stderr)
        groups = result.columns[: len(set(options.get("group_by", ())))]
        if command in ("mine", "windows") and not of_bundles:
            result = result.order(_best_first(groups + ["window_start"] * (command == "windows")))
        if command == "bundles" and out.count(result) == 0:
            print(hints.why_no_bundles(con, sales, options), file=sys.stderr)
        is_report = output is not None and output.suffix.lower() == ".html"
        if (output or format_) and not is_report:
            out.write(result, output, format_)
            return

        total = out.count(result)
        limit = _MOST_ROWS_SHOWN if "top_k" in options or of_bundles else _ROWS_SHOWN
        by_window = command in ("windows", "changes")
        # Of many windows, the newest matter most.
        shown = result.limit(limit, max(total - limit, 0) if by_window and not groups else 0)
        if command == "mine":
            shown = _scored(con, sales, shown, groups, options)
        columns = [name for name in shown.columns if name in groups or name not in _ONLY_IN_FILES]
        cells = out.tabulated(shown.project(", ".join(map(identifier, columns))))
        note = out.shortened(min(limit, total), total)
        if output is None:
            out.print_table(cells, note)
            if command == "mine" and not groups and (hint := hints.of_near_copies(result, options)):
                print(hint, file=sys.stderr)
            return
        from duckhui.report.html import write_report

        title, chart = f"{Path(file).name}: duckhui {command}", _chart(command, result, shown)
        if command != "bundles" or options.keys() & {"max_overlap", "containing"}:
            note = f"{note} {_OVERLAP}".strip()
        write_report(output, title, as_flags(options), chart, cells, note)


def _chart(command: str, result: DuckDBPyRelation, shown: DuckDBPyRelation) -> Any:
    from duckhui import charts

    if command == "bundles":
        return charts.excess(shown)
    if command == "mine":
        return charts.bundles(shown)
    return charts.rules(result) if command == "rules" else charts.windows(result)


def _best_first(leading: list[str]) -> str:
    return ", ".join([*map(identifier, leading), "utility DESC", "len(itemset)", "itemset"])


def _scored(
    con: DuckDBPyConnection,
    sales: str,
    found: DuckDBPyRelation,
    groups: list[str],
    options: dict[str, Any],
) -> DuckDBPyRelation:
    """With each member's utility and the lift, which show up a passenger or a one-off order."""
    own = {name: options[name] for name in FUNCTIONS["hui_score"].keywords if name in options}
    columns = [*groups, "itemset", "utility", "support", "share", "lift", "item_utilities"]
    columns += ["labels"] * ("label" in options)
    return duckhui.score(sales, found, con=con, **own).project(", ".join(map(identifier, columns)))


def convert(file: str, table: str | None, output: Path, flags: dict[str, Any]) -> None:
    options, reading = split_flags(flags)
    out.refuse_to_overwrite(output, file)
    with opened_sales("to_spmf", file, table, options, reading) as (con, sales):
        factor = duckhui.to_spmf(sales, output, con=con, **options)
    if factor > 1:
        print(
            f"SPMF takes whole numbers, so utilities are multiplied by {factor:,}.", file=sys.stderr
        )
