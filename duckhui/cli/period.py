"""The period of a report whose command has no --ts, so that its sales were read without dates."""

import contextlib
import io
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from duckhui.engine.binders import DirectBinder
from duckhui.errors import DataError, Error
from duckhui.plan.overview import plan_overview
from duckhui.report.content import Period
from duckhui.report.tables import records_of, visible
from duckhui.request import FUNCTIONS, make_request

Opener = Callable[
    [str, dict[str, Any]], contextlib.AbstractContextManager[tuple[DuckDBPyConnection, str]]
]


def find_period(opened: Opener, options: dict[str, Any], column: str | None) -> Period | None:
    """Reads the sales again as windows would, which take `ts` from the header if need be."""
    of_lines = set(FUNCTIONS["hui_score"].keywords) - {"group_by", "customer"}
    own = {name: value for name, value in options.items() if name in of_lines}
    own |= {"slide": "1 day", "width": "1 day", "top_k": 1} | ({"ts": column} if column else {})
    try:
        # What there is to say of the file has been said, and the report names the column.
        with contextlib.redirect_stderr(io.StringIO()), opened("hui_windows", own) as (con, sales):
            request = make_request("hui_windows", {"source": sales, **own})
            query = plan_overview(replace(request, slide=None, width=None), DirectBinder(con))
            (facts,) = records_of(con.sql(query))
        if facts["first_ts"] is None and facts["all_baskets"]:
            raise DataError(f"{request.ts} holds no dates.")
    except Error as error:
        if column:
            raise
        why = error if isinstance(error, DataError) else "Name its dates with --period COLUMN."
        print(visible(f"The report has no period. {why}"), file=sys.stderr)
        return None
    return Period.of(facts, request.ts)
