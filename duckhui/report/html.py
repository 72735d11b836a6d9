"""A report: one HTML file with a summary, charts and tables. It has no script and loads nothing."""

import html
import sys
from collections.abc import Iterator
from pathlib import Path

from duckhui.errors import Error
from duckhui.files.replacing import replacing
from duckhui.report import drawing, labels, summary, tables
from duckhui.report.content import Content, Group, Rows, Window
from duckhui.report.pairs import as_rules, fold_pairs
from duckhui.report.tables import Record, Table
from duckhui.report.wording import MEASURES, RANKED_AMOUNT, worded

MOST_CHARTS = 12  # The smaller groups have a table only.
_BARS = 40  # enough for twenty rows and the twenty that they replace
_MOST_NAMED = 20  # of the groups that have no rows

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; background: white; overflow-wrap: break-word }
body { max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h1 { margin-bottom: 0 }
h2 { margin-top: 2.5rem; border-bottom: 2px solid #2a6fb0 }
.facts { display: flex; flex-wrap: wrap; gap: 1rem 3rem; background: #f1f5f9; padding: 1rem 1.25rem }
.facts dd { margin: 0; font-size: 1.25rem; font-weight: 600 }
.facts dt, .note, footer { color: #555; font-size: .875rem }
.terms { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; font-size: .875rem }
.terms dt { font-weight: 600 }
.terms dd { margin: 0 }
svg { display: block; max-width: 100%; height: auto; margin: 1.5rem 0; overflow: visible }
ul { padding-left: 1.25rem; margin: 1.25rem 0 }
.scrolls { overflow-x: auto }
table { border-collapse: collapse; margin: .5rem 0; width: 100%; font-size: .875rem }
thead, tbody { border-bottom: 1px solid #ddd; break-inside: avoid }
th, td { padding: .2rem .5rem; text-align: left; vertical-align: top }
th { vertical-align: bottom }
.number { text-align: right; font-variant-numeric: tabular-nums }
td:first-child { width: 1.5rem }
td.number { white-space: nowrap }
summary { cursor: pointer; padding: .2rem 0 }
mark { background: #ffe9b3; padding: 0 .4rem; font-size: .875rem; font-weight: normal }
footer { margin-top: 3rem; border-top: 1px solid #ddd }
</style>
"""


def write(path: Path, content: Content) -> None:
    page = "\n".join(_Page(content).parts())
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")


def _tag(name: str, text: str, attributes: str = "") -> str:
    """The only way for text to enter the page."""
    return f"<{name}{attributes}>{html.escape(tables.visible(text))}</{name}>" if text else ""


def _note(text: str) -> str:
    return _tag("p", text, ' class="note"')


class _Page:
    def __init__(self, content: Content) -> None:
        self._content, self._kind = content, content.kind
        self._amount = content.sales.amount
        groups = content.groups
        records = [
            each for group in groups for rows in group.rows.values() for each in rows.records
        ]
        self._shown, self._aliases = len(records), labels.alias_notes(records, content.aliases)
        points = [point for group in groups for line in group.lines for point in line]
        labels.tell_apart(records + points, content.with_ids)
        self._columns: set[str] = set()  # those of the tables so far

    def parts(self) -> Iterator[str]:
        content, kind = self._content, self._kind
        title, filled = worded(kind.title, self._amount), [g for g in content.groups if g.rows]
        sections = [part for place, g in enumerate(filled) for part in self._group(g, place)]
        yield _HEAD + _tag("title", f"{title}: {content.sales.name}") + _tag("h1", title)
        yield _tag("p", f"From {content.sales.name}. {kind.definition}")
        facts = (f"<div>{_tag('dt', a)}{_tag('dd', b)}</div>" for a, b in summary.facts(content))
        yield f'<dl class="facts">{"".join(facts)}</dl>'
        firsts = (self._folded(group.lead_rows)[0] for group in filled if group.lead_rows.records)
        findings = summary.findings(content, next(firsts, None))
        yield f"<ul>{''.join(_tag('li', sentence) for sentence in findings)}</ul>"
        if self._shown < content.found.rows:
            yield _note(
                f"This page shows {self._shown:,} of {content.found.rows:,} rows. "
                "Written as a spreadsheet, the result has them all."
            )
        yield self._definitions()
        yield from sections
        others = [summary.group_name(group) for group in content.groups if not group.rows]
        if filled and others:
            heading = "Nothing found" if len(filled) == content.found.groups else "Not shown"
            yield _tag("h2", heading) + _tag("p", tables.joined(others, "; ", _MOST_NAMED))
        if self._aliases:
            yield _tag("h2", "Items with several names")
            yield from map(_note, self._aliases)
        yield f"<footer><p>Made by {_tag('code', f'duckhui {content.command}')} with "
        yield f"{_tag('code', content.flags or 'no flags')}</p></footer>\n</html>\n"

    def _definitions(self) -> str:
        terms = (
            _tag("dt", worded(each.heading, self._amount))
            + _tag("dd", worded(each.definition, self._amount))
            for name, each in MEASURES.items()
            if name in self._columns and each.definition
        )
        return f'<dl class="terms">{"".join(terms)}</dl>' if self._columns else ""

    def _group(self, group: Group, place: int) -> Iterator[str]:
        yield _tag("h2", summary.group_name(group))
        if group.keys:
            total = f" Total {self._amount.amount}: {tables.number('utility', group.total)}."
            baskets = f"{summary.counted(group.baskets, 'basket')}."
            yield _note(baskets + total * self._content.sales.has_amounts)
        lead, level = group.lead, "h3" if group.keys else "h2"
        if lead:
            yield self._window_heading(level, lead, "Newest complete window: " * lead.complete)
            yield _note(summary.of_window(self._content, group, lead))
        if group.lead_rows.records and place < MOST_CHARTS:
            yield self._chart(group)
        yield from self._table(group.lead_rows)
        others = [w for w in reversed(group.windows) if w != lead and w.start in group.rows]
        if others:
            yield _tag(level, f"Other windows with {self._kind.row}s, newest first")
        for window in others:
            yield f"<details>{self._window_heading('summary', window)}"
            yield _note(summary.of_window(self._content, group, window))
            yield from self._table(group.rows[window.start])
            yield "</details>"

    def _window_heading(self, name: str, window: Window, prefix: str = "") -> str:
        mark = "" if window.complete else " <mark>partial</mark>"
        return f"<{name}>{_tag('span', prefix + summary.window_name(window))}{mark}</{name}>"

    def _folded(self, rows: Rows) -> list[Record]:
        if self._content.command == "recommend":
            return as_rules(rows.records)
        return fold_pairs(rows.records) if "antecedent" in rows.records[0] else rows.records

    def _chart(self, group: Group) -> str:
        try:
            import vl_convert
        except ImportError:
            raise Error("A report needs duckhui's extra, as in duckhui[charts].") from None
        measure = self._kind.measure
        amount = RANKED_AMOUNT[measure].format(amount=self._amount.amount)
        if self._kind.chart != "history":
            bars = [drawing.in_measure(each, measure) for each in self._folded(group.lead_rows)]
            chart = getattr(drawing, self._kind.chart)(bars[:_BARS], amount)
        elif group.lines:
            starts = {window.start: window.complete for window in group.windows}
            title = "The first rows of the table below, in each window that lists them"
            lines = [[drawing.in_measure(each, measure) for each in line] for line in group.lines]
            chart = drawing.history(lines, starts, amount, title)
        else:
            return ""
        return vl_convert.vegalite_to_svg(chart.to_dict())

    def _table(self, rows: Rows) -> Iterator[str]:
        if not rows.records:
            yield _tag("p", f"No {self._kind.row} to show for this window.")
            return
        records = self._folded(rows)
        table = tables.tabulate(list(records[0]), records, most=sys.maxsize)
        if "consequent" in table.headings:
            _join_rules(table)
        self._columns.update(table.headings)
        headings = [
            worded(MEASURES[name].heading, self._amount) if name in MEASURES else name
            for name in table.headings
        ]
        yield f'<div class="scrolls"><table>{"".join(_rows(table._replace(headings=headings)))}</table></div>'
        if len(rows.records) < rows.found:
            yield _note(
                f"These are the first {len(rows.records):,} of {rows.found:,} {self._kind.row}s."
            )


def _join_rules(table: Table) -> None:
    """Both sides share a column, as two columns of names leave neither enough room."""
    at = table.headings.index("consequent")
    del table.headings[at], table.numeric[at]
    for row in table.rows:
        row[at - 1] += f"\n→ {row.pop(at)}"


def _rows(table: Table) -> Iterator[str]:
    """Each line of a cell is a row, so that a name that wraps stays beside its amount."""
    classes = [' class="number"' * numeric for numeric in table.numeric]
    headings = (_tag("th", *pair) for pair in zip(table.headings, classes, strict=True))
    yield f"<thead><tr><th></th>{''.join(headings)}</tr></thead>\n"
    for rank, row in enumerate(table.rows, start=1):
        cells = [cell.split("\n") for cell in row]
        yield "<tbody>"
        for line in range(max(map(len, cells))):
            texts = [cell[line] if line < len(cell) else "" for cell in cells]
            own = (_tag("td", *pair) or "<td></td>" for pair in zip(texts, classes, strict=True))
            yield f"<tr><td>{'' if line else f'{rank}.'}</td>{''.join(own)}</tr>"
        yield "</tbody>\n"
