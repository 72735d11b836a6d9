"""A report: one HTML file with a chart and a table. It has no script and loads nothing."""

from html import escape
from pathlib import Path
from typing import Any

from duckhui.errors import Error
from duckhui.files.replacing import replacing
from duckhui.report.tables import Table, visible

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 15px system-ui, sans-serif; color: #222; max-width: 75rem; margin: 2rem auto; padding: 0 1rem }}
svg {{ max-width: 100%; height: auto }}
table {{ border-collapse: collapse; margin-top: 1.5rem }}
th, td {{ padding: .35rem .7rem; border-bottom: 1px solid #ddd }}
th, td {{ text-align: left; vertical-align: top; white-space: pre-line }}
.number {{ text-align: right; font-variant-numeric: tabular-nums }}
p {{ color: #555 }}
</style>
<h1>{title}</h1>
<p><code>{settings}</code></p>
{chart}
<table>{rows}</table>
<p>{note}</p>
</html>
"""


def write_report(
    path: Path, title: str, settings: str, chart: Any, table: Table, note: str
) -> None:
    try:
        import vl_convert
    except ImportError:
        raise Error("A report needs duckhui's extra, as in duckhui[charts].") from None

    def row(tag: str, rank: object, cells: list[str]) -> str:
        classes = (' class="number"' * numeric for numeric in table.numeric)
        own = (f"<{tag}{c}>{escape(cell)}</{tag}>" for c, cell in zip(classes, cells, strict=True))
        return f"<tr><{tag}>{rank}</{tag}>{''.join(own)}</tr>\n"

    rows = [row("th", "", table.headings)]
    rows += [row("td", rank, cells) for rank, cells in enumerate(table.rows, start=1)]
    page = _PAGE.format(
        title=escape(visible(title)),
        settings=escape(visible(settings)),
        chart=vl_convert.vegalite_to_svg(chart.to_dict()) if table.rows else "",
        rows="".join(rows),
        note=escape(note),
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8")
