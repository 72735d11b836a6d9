"""Partitions of time, numbered so that windows are ranges of integers.

They are the buckets of `time_bucket(slide, ts)`, in the connection's time zone.
"""

from functools import lru_cache
from typing import NamedTuple

import duckdb

from duckhui.engine.quoting import literal
from duckhui.errors import OptionError

_DAY = 86_400_000_000  # microseconds
# Where time_bucket starts counting.
_MONDAY, _JANUARY = "TIMESTAMP '2000-01-03'", "TIMESTAMP '2000-01-01'"


class Interval(NamedTuple):
    months: int
    days: int
    microseconds: int

    @property
    def length(self) -> int:
        """In months if it has any, else in microseconds."""
        return self.months or self.days * _DAY + self.microseconds


@lru_cache(maxsize=64)
def read_interval(option: str, text: str) -> Interval:
    query = """
        SELECT 12 * year(i) + month(i), day(i), epoch_us(i - date_trunc('day', i))
        FROM (SELECT ?::INTERVAL AS i)
    """
    try:
        with _calculator().cursor() as cursor:
            interval = Interval(*cursor.execute(query, [text]).fetchall()[0])
    except duckdb.Error:
        raise OptionError(f"{option} must be an interval such as '1 week', not {text!r}.") from None
    if min(interval) < 0 or not any(interval):
        raise OptionError(f"{option} must be longer than zero, not {text!r}.")
    if interval.months and (interval.days or interval.microseconds):
        raise OptionError(f"{option} must be whole months or have no months in it, not {text!r}.")
    return interval


@lru_cache(maxsize=1)
def _calculator() -> duckdb.DuckDBPyConnection:
    """An empty database to read intervals with, since the caller's is busy while we plan."""
    return duckdb.connect(config={"threads": 1})


class Calendar:
    """A zoned time is never cast. Casts follow the connection's calendar, which need not be the
    Gregorian one, and a setting can forbid them."""

    def __init__(self, slide: Interval, ts_type: str, zone: str = "") -> None:
        """A `zone` replaces the connection's, and needs the Gregorian calendar."""
        self._slide, self._zone = slide, zone
        self._zoned = ts_type == "TIMESTAMP WITH TIME ZONE"
        # Days and months follow the wall clock. Hours are real hours, also when the clock changes.
        self._by_instants = self._zoned and bool(slide.microseconds)
        self.bound_type = "TIMESTAMPTZ" if self._zoned else "TIMESTAMP"
        if ts_type == "DATE" and slide.microseconds % _DAY == 0:
            self.bound_type = "DATE"
        self.slides_by_days = bool(slide.months) or slide.length >= _DAY

    def at_most(self, microseconds: int) -> int:
        """The length of a partition, cut to this one, which is shorter than any month."""
        return microseconds if self._slide.months else min(self._slide.length, microseconds)

    def wall_clock(self, ts: str) -> str:
        """A time of the source's kind, as a TIMESTAMP."""
        if self._zoned:
            return f"make_timestamp(epoch_us({ts}) + {self._offset(ts)})"
        return f"{ts}::TIMESTAMP"

    def slot(self, ts: str) -> str:
        local = self.wall_clock(ts)
        if self._slide.months:
            elapsed = f"(12 * (year({local}) - 2000) + month({local}) - 1)"
        else:
            elapsed = f"(epoch_us({ts if self._by_instants else local}) - {self._monday})"
        step = self._slide.length
        return f"({elapsed} // {step} - ({elapsed} % {step} < 0)::INTEGER)"  # rounded down

    def start(self, slot: str) -> str:
        steps = f"(({slot}) * {self._slide.length})"
        start = f"{self._monday} + {steps}"
        if self._slide.months:
            start = f"epoch_us({_JANUARY} + to_months({steps}::INTEGER))"
        if not self._zoned:
            return f"make_timestamp({start})::{self.bound_type}"
        return f"make_timestamptz({start if self._by_instants else self._instant(start)})"

    @property
    def _monday(self) -> str:
        midnight = f"epoch_us({_MONDAY})"
        return self._instant(midnight) if self._by_instants else midnight

    def _offset(self, instant: str) -> str:
        """How many microseconds the time zone is ahead of UTC."""
        if self._zone:
            return f"(epoch_us(timezone({literal(self._zone)}, {instant})) - epoch_us({instant}))"
        return f"1000000 * date_part('timezone', {instant})"

    def _instant(self, wall_clock: str) -> str:
        """From microseconds on the wall clock to those since the epoch.

        As in DuckDB, a time that comes twice is the later one, and a skipped one moves forward.
        """
        before, after = (self._offset(f"make_timestamptz(wall {sign} {_DAY})") for sign in "-+")
        holds = f"{self._offset(f'make_timestamptz(wall - {after})')} = {after}"
        choice = f"if({holds}, {after}, {before})"
        return f"list_transform([{wall_clock}], lambda wall: wall - {choice})[1]"
