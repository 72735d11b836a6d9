"""What a report is made from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from duckhui.report.labels import Aliases
from duckhui.report.tables import Record
from duckhui.report.wording import Amount, Kind


class Window(NamedTuple):
    start: Any
    end: Any  # exclusive
    complete: bool


class Rows(NamedTuple):
    """The best rows of one group or window, without the columns that say which."""

    records: list[Record]
    found: int  # shown or not


class Group(NamedTuple):
    """Without group_by, all the sales are one group with no keys."""

    keys: Record
    baskets: int
    total: Any
    windows: list[Window]
    lead: Window | None  # the newest complete window, or the newest if none is
    rows: dict[Any, Rows]  # by the start of their window, which is None without windows
    lines: list[list[Record]]  # the first itemsets of the lead, through all windows

    @property
    def lead_rows(self) -> Rows:
        return self.rows.get(self.lead and self.lead.start, Rows([], 0))


class Period(NamedTuple):
    first: Any
    last: Any
    column: str

    @staticmethod
    def of(facts: Record, column: str | None) -> "Period | None":
        """From a row of the overview."""
        first = facts.get("first_ts")
        return Period(first, facts["last_ts"], column) if first and column else None


class Sales(NamedTuple):
    name: str
    baskets: int
    total: Any
    period: Period | None
    amount: Amount
    has_amounts: bool  # Else its rows have no column of them.
    slide: int | str | None
    width: int | str | None


class Found(NamedTuple):
    """Figures of the whole result, of which the groups may hold only a part."""

    rows: int
    groups: int
    sums: Record | None  # of utility and its excess or contrast, if no sale is in two rows
    statuses: Mapping[str, int]  # in the lead windows
    why_none: str
    is_cut: bool  # by top_k, so that there may be more


class Content(NamedTuple):
    command: str
    kind: Kind
    flags: str
    sales: Sales
    found: Found
    groups: list[Group]  # the largest first, or a few segments in their own order
    aliases: Aliases
    with_ids: bool
