"""Partitions of time, numbered so that windows are ranges of integers.

They are the buckets of `time_bucket(slide, ts)`, in the connection's time zone.
"""

from functools import lru_cache
from typing import NamedTuple

import duckdb

from duckhui.errors import OptionError

_DAY = 86_400_000_000  # microseconds
_MONDAY, _JANUARY = "'2000-01-03'", "'2000-01-01'"  # where time_bucket starts counting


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
    def __init__(self, slide: Interval, ts_type: str) -> None:
        self._slide = slide
        zoned = ts_type == "TIMESTAMP WITH TIME ZONE"
        # Days and months follow the wall clock. Hours are real hours, also when the clock changes.
        self._clock = "TIMESTAMPTZ" if zoned and slide.microseconds else "TIMESTAMP"
        self.bound_type = "TIMESTAMPTZ" if zoned else "TIMESTAMP"
        if ts_type == "DATE" and slide.microseconds % _DAY == 0:
            self.bound_type = "DATE"
        self.slides_by_days = bool(slide.months) or slide.length >= _DAY

    def at_most(self, microseconds: int) -> int:
        """The length of a partition, cut to this one, which is shorter than any month."""
        return microseconds if self._slide.months else min(self._slide.length, microseconds)

    def slot(self, ts: str) -> str:
        ts = f"{ts}::{self._clock}"
        if self._slide.months:
            elapsed = f"(12 * (year({ts}) - 2000) + month({ts}) - 1)"
        else:
            elapsed = f"(epoch_us({ts}) - epoch_us({_MONDAY}::{self._clock}))"
        step = self._slide.length
        return f"({elapsed} // {step} - ({elapsed} % {step} < 0)::INTEGER)"  # rounded down

    def start(self, slot: str) -> str:
        origin, unit = (_JANUARY, "months") if self._slide.months else (_MONDAY, "microseconds")
        steps = f"(({slot}) * {self._slide.length}){'::INTEGER' * bool(self._slide.months)}"
        return f"({origin}::{self._clock} + to_{unit}({steps}))::{self.bound_type}"
