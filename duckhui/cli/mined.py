"""A command's result with the sales behind it, and what a table of it needs from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

import duckhui
from duckhui.engine.binders import DirectBinder
from duckhui.engine.quoting import identifier
from duckhui.plan.overview import plan_aliases
from duckhui.report.labels import Aliases
from duckhui.request import FUNCTIONS, Request, make_request

MOST_ROWS_SHOWN = 2000
_ROWS_SHOWN = 100  # unless --top-k asks for more
_OF_AMOUNTS = (
    *("utility", "share", "previous_utility", "previous_share"),
    *("excess_utility", "item_utilities"),
)


@dataclass(frozen=True)
class Mined:
    command: str
    con: DuckDBPyConnection
    sales: str
    options: dict[str, Any]
    result: DuckDBPyRelation

    @cached_property
    def request(self) -> Request:
        return make_request(f"hui_{self.command}", {"source": self.sales, **self.options})

    @property
    def groups(self) -> list[str]:
        return self.result.columns[: len(self.request.groups)]

    @property
    def rows_shown(self) -> int:
        return MOST_ROWS_SHOWN if self.request.top_k else _ROWS_SHOWN

    def with_measures(self, rows: DuckDBPyRelation) -> DuckDBPyRelation:
        """`mine` gains each member's utility and the lift, which show up a passenger or a one-off."""
        if self.command != "mine":
            return rows
        keywords = FUNCTIONS["hui_score"].keywords
        own = {name: value for name, value in self.options.items() if name in keywords}
        columns = [name for name in rows.columns if name != "labels"] + ["lift", "item_utilities"]
        columns += ["labels"] * ("labels" in rows.columns)
        scores = duckhui.score(self.sales, rows, con=self.con, **own)
        return scores.project(", ".join(map(identifier, columns)))

    @property
    def has_amounts(self) -> bool:
        """Beside a ranking by baskets, a count of lines would only repeat it."""
        return self.request.measure != "support" or self.request.utility.strip() != "1"

    def for_people(self, rows: DuckDBPyRelation) -> DuckDBPyRelation:
        """With the columns of a table or a report."""
        rows = self.with_measures(rows)
        hidden = () if self.has_amounts else _OF_AMOUNTS
        columns = [identifier(name) for name in rows.columns if name not in hidden]
        if self.request.measure == "support" and "adjusted_lift" in rows.columns:
            excess = "support - support / nullif(adjusted_lift, 0) AS excess_support"
            columns.insert(columns.index(identifier("adjusted_lift")) + 1, excess)
        return rows.project(", ".join(columns))

    def aliases(self) -> Aliases:
        if not self.request.label:
            return {}
        rows = self.con.sql(plan_aliases(self.request, DirectBinder(self.con))).fetchall()
        return {str(item): names for item, names in rows}
