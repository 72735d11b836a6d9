"""Keeping a stream's history when old rows leave its source."""

import contextlib
from collections.abc import Iterator

import duckdb

from duckhui.engine.quoting import literal
from duckhui.errors import OptionError, StoreError
from duckhui.plan.changes import is_by_support
from duckhui.plan.context import PlanContext
from duckhui.plan.scopes.baskets import Scopes
from duckhui.plan.scopes.windows import calendar_of, windows_of_parts
from duckhui.plan.steps import Part, Step, sql
from duckhui.plan.stored.catalog import Stored
from duckhui.store.transaction import RefreshTransaction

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

    def __init__(
        self,
        transaction: RefreshTransaction,
        stored: Stored,
        context: PlanContext,
        since: str | None,
    ) -> None:
        self._transaction, self._stored, self._context = transaction, stored, context
        self._landmarks = f"{stored.schema}._landmarks"
        self.first_slot = _BEFORE_ALL if since is None else self._first_slot_from(since)

    def _first_slot_from(self, since: str) -> int:
        if self._context.counts_baskets:
            raise StoreError("since needs windows by time, and this stream counts baskets.")
        calendar = calendar_of(self._context)
        moment = f"TRY_CAST({literal(since)} AS TIMESTAMP)"
        if calendar.bound_type == "TIMESTAMPTZ":
            moment = _instant(since, self._stored.time_zone)
        slot = self._transaction.value(
            f"SELECT slot + ({calendar.start('slot')} < since)::INTEGER FROM "
            f"(SELECT {moment} AS since, {calendar.slot('since')} AS slot)"
        )
        if slot is None:
            raise OptionError(
                f"since must be a date or a time, such as '2024-06-01', not {since!r}."
            )
        return int(slot)

    def live_windows(self, parts: Step) -> tuple[Step, Scopes]:
        """Every window, and the scopes of the live ones. The frozen ones still say where all begin."""
        period: Part = parts
        if self.first_slot != _BEFORE_ALL:
            frozen = f"FROM {self._landmarks} WHERE slot < {self.first_slot}"
            period = sql("(FROM ", parts, f" UNION ALL BY NAME {frozen})")
            # The changes of the first live window look back at the window before it.
            parts = parts.where(f"slot >= {self.first_slot - 1}")
        return windows_of_parts(self._context, parts, period, self._transaction.keep)

    @contextlib.contextmanager
    def keeping_previous_utilities(self) -> Iterator[None]:
        """What an itemset earned in the last frozen window stays known when its rows are gone."""
        if self.first_slot == _BEFORE_ALL:
            yield
            return
        changes = f"{self._stored.schema}._changes"
        known = self._transaction.table(f"FROM {changes} WHERE window_slot = {self.first_slot}")
        yield
        supports = ", previous_support = known.previous_support" * is_by_support(self._context)
        self._transaction.run(
            self._context.load("stream_results.keep_previous", known=known, supports=supports)
        )

    def refuse_if_purged(self, baskets: Part, parts: Step) -> None:
        context, cure = self._context, "restore those rows"
        if context.counts_baskets:
            collate = context.collate("basket")
            query = context.load(
                "stream_detection.purged_baskets", baskets=baskets, collate=collate
            )
        else:
            query = context.load("stream_detection.purged_partition", parts, slot=self.first_slot)
            cure = "keep the earlier windows with since := (a time from which no row is gone)"
        if self._transaction.run(query):
            raise StoreError(
                f"The oldest rows of stream {self._stored.name!r} are gone from its source, and a "
                f"refresh would erase their windows: {cure}, or erase them with rebuild := true."
            )

    def record(self, baskets: Part, parts: Step) -> None:
        run, insert = self._transaction.run, f"INSERT INTO {self._landmarks} SELECT "
        if self._context.counts_baskets:
            run(f"DELETE FROM {self._landmarks}")
            run(insert, self._context.groups_of(), "basket FROM ", baskets, " WHERE slot = 0")
        else:
            live = f" WHERE slot >= {self.first_slot}"
            run(f"DELETE FROM {self._landmarks}", live)
            run(insert, "slot, min(first_ts) FROM ", parts, live, " GROUP BY slot")
