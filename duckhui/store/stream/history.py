"""Keeping a stream's history when old rows leave its source."""

import contextlib
from collections.abc import Iterator

import duckdb

from duckhui.errors import OptionError, StoreError
from duckhui.plan.catalog import Stored
from duckhui.plan.pipeline import literal, render
from duckhui.plan.sales import Sales
from duckhui.plan.windows import add_scopes_of_parts, calendar_of
from duckhui.store.workbench import Workbench

_BEFORE_ALL = -(2**62)


def _instant(text: str, zone: str) -> str:
    """Read apart, because the stream's connection may count its years in another calendar."""
    with duckdb.connect(config={"threads": 1}) as reader:
        reader.execute(f"SET Calendar = 'gregorian'; SET TimeZone = {literal(zone)}")
        query = f"SELECT epoch_us(TRY_CAST({literal(text)} AS TIMESTAMPTZ))"
        (microseconds,) = reader.execute(query).fetchall()[0]
    return f"make_timestamptz({'NULL' if microseconds is None else microseconds}::BIGINT)"


class History:
    """Windows before `first_slot` stay as they are stored."""

    def __init__(self, bench: Workbench, stored: Stored, sales: Sales, since: str | None) -> None:
        self._bench, self._stored, self._sales = bench, stored, sales
        self._by_count = isinstance(sales.request.slide, int)
        self._landmarks = f"{stored.schema}._landmarks"
        self.first_slot = _BEFORE_ALL if since is None else self._first_slot_from(since)

    def _first_slot_from(self, since: str) -> int:
        if self._by_count:
            raise StoreError("since needs windows by time, and this stream counts baskets.")
        calendar = calendar_of(self._sales)
        moment = f"TRY_CAST({literal(since)} AS TIMESTAMP)"
        if calendar.bound_type == "TIMESTAMPTZ":
            moment = _instant(since, self._stored.time_zone)
        slot = self._bench.value(
            f"SELECT slot + ({calendar.start('slot')} < since)::INTEGER FROM "
            f"(SELECT {moment} AS since, {calendar.slot('since')} AS slot)"
        )
        if slot is None:
            raise OptionError(
                f"since must be a date or a time, such as '2024-06-01', not {since!r}."
            )
        return int(slot)

    def add_scopes(self) -> None:
        """The scopes of the windows that are live. The frozen ones still say where all begin."""
        pipeline, period = self._sales.pipeline, "_hui_parts"
        if self.first_slot != _BEFORE_ALL:
            parts = self._bench.table("FROM _hui_parts", pipeline)
            frozen = f"FROM {self._landmarks} WHERE slot < {self.first_slot}"
            period = f"(FROM {parts} UNION ALL BY NAME {frozen})"
            # The changes of the first live window look back at the window before it.
            pipeline.add_query("parts", f"FROM {parts} WHERE slot >= {self.first_slot - 1}")
        add_scopes_of_parts(self._sales, period)

    @contextlib.contextmanager
    def keeping_previous_utilities(self) -> Iterator[None]:
        """What an itemset earned in the last frozen window stays known when its rows are gone."""
        if self.first_slot == _BEFORE_ALL:
            yield
            return
        changes = f"{self._stored.schema}._changes"
        known = self._bench.table(f"FROM {changes} WHERE window_slot = {self.first_slot}")
        yield
        same_group = self._sales.same_group("fresh", "known")
        self._bench.run(
            render("stream/known_previous", changes=changes, known=known, same_group=same_group)
        )

    def refuse_if_purged(self) -> None:
        if self._by_count:
            purged = (
                f"FROM {self._landmarks} AS old LEFT JOIN _hui_baskets AS today "
                f"ON old.basket = today.basket::VARCHAR{self._sales.collate('basket')} "
                f"{self._sales.same_group('old', 'today')} "
                f"GROUP BY {self._sales.groups_of('old')}() HAVING count(*) > 0 AND count(part) = 0"
            )
            query, cure = f"SELECT 1 {purged}", "restore those rows"
        else:
            oldest = (
                f"SELECT min(slot) AS slot FROM {self._landmarks} WHERE slot >= {self.first_slot}"
            )
            query = f"FROM ({oldest}) ANTI JOIN _hui_parts USING (slot) WHERE slot IS NOT NULL"
            cure = "keep the earlier windows with since := (a time from which no row is gone)"
        if self._bench.run(query, self._sales.pipeline):
            raise StoreError(
                f"The oldest rows of stream {self._stored.name!r} are gone from its source, and a "
                f"refresh would erase their windows: {cure}, or erase them with rebuild := true."
            )

    def record(self) -> None:
        if self._by_count:
            self._bench.run(f"DELETE FROM {self._landmarks}")
            today = f"SELECT {self._sales.groups_of('today')}basket FROM _hui_baskets AS today WHERE slot = 0"
        else:
            self._bench.run(f"DELETE FROM {self._landmarks} WHERE slot >= {self.first_slot}")
            today = f"SELECT slot, min(first_ts) FROM _hui_parts WHERE slot >= {self.first_slot} GROUP BY slot"
        self._bench.run(f"INSERT INTO {self._landmarks} {today}", self._sales.pipeline)
