"""duckhui sql and duckhui refresh."""

import re
import sys
from pathlib import Path

import duckdb

import duckhui
from duckhui.cli import output as out
from duckhui.engine.calls import held_rows
from duckhui.engine.macros import explain_call
from duckhui.errors import Error, OptionError, StoreError
from duckhui.plan.input.source import is_file
from duckhui.report.tables import visible

_ROWS_SHOWN = 1000


def _text_of(query: str) -> str:
    if query == "-":
        return sys.stdin.read()
    if not query.lower().endswith(".sql"):
        return query
    try:
        return Path(query).read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise OptionError(f"Cannot read {query}: {getattr(error, 'strerror', error)}.") from None


def run(
    database: str, query: str, output: Path | None, format_: str | None, read_only: bool
) -> None:
    """Every result is shown as a table. Only the last goes to a file or into a format."""
    text = _text_of(query)
    files = filter(is_file, [*re.split(r"['\"]", text), *text.split()])
    out.check_destination(output, format_, database, *(file for file in files if len(file) < 255))
    if output and output.suffix.lower() == ".html":
        raise OptionError("A report comes from duckhui mine, windows, changes or rules.")
    with out.opened(database, read_only) as con:
        last = None
        for statement in con.extract_statements(text):
            is_query = statement.type == duckdb.StatementType.SELECT
            # A query runs once, now: a later statement may change what it reads.
            try:
                result = held_rows(con, statement.query) if is_query else con.sql(statement.query)
            except duckdb.BinderException as error:
                explain_call(statement.query, str(error))
                raise
            if result is None:
                continue
            last = result
            if not output and not format_:
                total = out.count(result)
                note = out.shortened(min(total, _ROWS_SHOWN), total)
                out.print_table(out.tabulated(result.limit(_ROWS_SHOWN)), note)
        if output or format_:
            if last is None:
                raise OptionError("The SQL returns no rows to write.")
            out.write(last, output, format_)


def refresh(database: Path, name: str | None, since: str | None, rebuild: bool) -> None:
    """One that fails does not keep the others from their refresh."""
    with out.opened(str(database)) as con:
        stored = (
            duckhui.list_stored(con=con).project("name, kind, arguments ->> 'slide'").fetchall()
        )
        by_time = {each for each, _, slide in stored if slide and not slide.isdecimal()}
        if not stored:
            raise StoreError(f"{database} has no stream or index: make one with hui_create_stream.")
        failures = []
        for each in [name] if name else [row[0] for row in stored]:
            try:
                own_since = since if name or each in by_time else None
                report = duckhui.refresh(each, con=con, since=own_since, rebuild=rebuild)
            except Error as error:
                failures.append(f"{each}: {error}")
                continue
            _, kind, action, mined, removed, itemsets, seconds = report.fetchall()[0]
            work = (
                f", {mined} windows mined, {removed} removed, {itemsets:,} itemsets"
                if mined or removed
                else ""
            )
            print(visible(f"{each} ({kind}): {action}{work}, {seconds:.1f} s"))
        if failures:
            raise StoreError(" ".join(failures))
