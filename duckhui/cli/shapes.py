"""Sales that can be mined as they are, but were most likely meant otherwise."""

from duckdb import DuckDBPyRelation

from duckhui.cli.flags import as_flags
from duckhui.plan.input.roles import resolve_roles
from duckhui.request import Request

_SAMPLE_ROWS = 2000
_FEWEST_BASKETS = 3
_COUNTS = "count(*), count(DISTINCT basket), count(DISTINCT item)"


def misread_shape(request: Request, sales: DuckDBPyRelation) -> str:
    """A note, or nothing. All rows are counted only if the first ones raise the doubt."""
    roles = resolve_roles(request, sales.columns)
    if not roles["item"].column or not roles["basket"].column:
        return ""
    lines = sales.project(f"{roles['basket'].sql} AS basket, {roles['item'].sql} AS item")
    marks = "mode(nullif(regexp_extract(item::VARCHAR, '[,;|]'), ''))"
    ((count, baskets, items, mark),) = (
        lines.limit(_SAMPLE_ROWS).aggregate(f"{_COUNTS}, {marks}").fetchall()
    )
    may_be_joined = mark and count == baskets
    if not may_be_joined and 2 * count < baskets * items:
        return ""
    ((count, baskets, items),) = lines.aggregate(_COUNTS).fetchall()
    if baskets < _FEWEST_BASKETS or items < 2:
        return ""
    if may_be_joined and count == baskets:
        flags = as_flags({"items": request.item, "separator": mark, "utility": 1})
        return f"Every basket has one line. If its items are joined in one cell, use: {flags}"
    if count == baskets * items == lines.distinct().aggregate("count(*)").fetchall()[0][0]:
        return (
            "Every item is in every basket, since a line worth 0 counts too. If 0 means absent, "
            "remove those lines, or read the table with a column for each item with --layout wide."
        )
    return ""
