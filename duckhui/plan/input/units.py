"""Utilities as scaled integers, which add up exactly, and back."""

import math
from fractions import Fraction
from itertools import takewhile

from duckhui.plan.binder import decimal_scale, is_integer
from duckhui.plan.steps import load, render

BEYOND_ANY_TOTAL = 2**62
_MONEY_DECIMALS = 4  # More are seldom all in use, and would leave too few digits for a total.
_FLOAT_AS_TEXT = (
    "printf('%.*f', least(greatest(14 - floor(log10(abs(utility))), 0), 300)::INTEGER, utility)"
)


class Units:
    """The SQL for one utility type. A unit is 10 ** -decimals, by the step `scale`."""

    def __init__(self, type_: str, *, by_type: bool = False) -> None:
        """`by_type` takes a DECIMAL's decimals from its type, and so saves looking for the fewest."""
        self._type = type_
        self.is_whole = is_integer(type_) or type_ == '"NULL"'
        self._scale = decimal_scale(type_)
        self.known_decimals = 0 if self.is_whole else None
        if by_type and self._scale is not None and self._scale <= _MONEY_DECIMALS:
            self.known_decimals = self._scale
        self.as_text = _FLOAT_AS_TEXT if self.is_float else "utility::VARCHAR"

    @property
    def needs_scale(self) -> bool:
        return self.known_decimals is None

    @property
    def is_float(self) -> bool:
        return not self.is_whole and self._scale is None

    @property
    def result_type(self) -> str:
        if self._scale is None:
            return "BIGINT" if self.is_whole else "DOUBLE"
        return f"DECIMAL(38, {self._scale})"

    def read(self, value: str) -> str:
        """A FLOAT is read as the decimal it prints as, which widening it would not give."""
        return f"{value}::VARCHAR::DOUBLE" if self._type == "FLOAT" else value

    def encode(self) -> str:
        if self.is_whole:
            return "utility::BIGINT"
        if self.known_decimals is not None:
            return render(load("input.known_units", factor=10**self.known_decimals))
        return render(load("input.units", text=self.as_text))

    def decode(self, units: str) -> str:
        """Needs the columns of `scale` in scope."""
        if self.is_whole:
            return f"({units})::BIGINT"
        if self._scale is None:
            return f"({units})::BIGINT / factor"
        if self.known_decimals is not None:
            return f"(({units})::DECIMAL(19, 0) * {10**-self._scale:.{self._scale}f})::{self.result_type}"
        smallest = f"'1e-{self._scale}'::DECIMAL(38, {self._scale})"
        widened = f"('1' || repeat('0', {self._scale} - decimals))::HUGEINT"
        return f"((({units}) * {widened})::DECIMAL(38, 0) * {smallest})::DECIMAL(38, {self._scale})"

    def at_least(self, amount: Fraction, parts: int = 1) -> str:
        """The fewest units, or such parts of one, that reach an amount, whatever the decimals."""
        amount, beyond = amount * parts, BEYOND_ANY_TOTAL * parts
        if self.known_decimals is not None:
            return str(min(math.ceil(amount * 10**self.known_decimals), beyond))
        most = 300 if self._scale is None else self._scale
        thresholds = (math.ceil(amount * 10**decimals) for decimals in range(most + 1))
        reachable = list(takewhile(lambda threshold: threshold < beyond, thresholds))
        return f"coalesce(({reachable}::HUGEINT[])[decimals + 1], {beyond})"
