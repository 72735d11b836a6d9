"""Digests of values, by which a stream or an index sees that its source has changed.

DuckDB's `hash` is made for hash tables, and gives many unequal values the same number: 0 and -1
in 128 bits, a day and a microsecond, [] and [NULL]. It is trusted with 64 bits at a time only.
"""

import re

from duckhui.plan.binder import Columns
from duckhui.plan.context import PlanContext
from duckhui.plan.steps import Sql

_ONE_WORD = re.compile(
    r"BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT)|FLOAT|DOUBLE|DECIMAL\((\d|1[0-8]),.*"
    r"|DATE|TIMESTAMP[A-Z_ ]*"
)


def is_one_word(type_: str) -> bool:
    return _ONE_WORD.fullmatch(type_) is not None


def digest(values: Columns) -> str:
    """A UBIGINT for these expressions and their types. Digests can be summed, in any order."""
    words = ", ".join(_hashable(value, type_) for value, type_ in values.items())
    # Without the 1, zeros would hash to 0. Without the second hash, a sum could miss a swap.
    return f"hash(hash(1, {words}))"


def _hashable(value: str, type_: str) -> str:
    if is_one_word(type_):
        return value
    if type_ == "VARCHAR":
        bytes_ = f"encode({value})"  # Else a collation would hide a new spelling.
    elif type_ == "INTERVAL":
        bytes_ = f"encode({value}::VARCHAR)"  # 30 days sort as a month does.
    else:
        bytes_ = f"create_sort_key({value}, 'ASC NULLS LAST')"
    # Changes to every eighth byte cancel out one time in 256, so hash a shifted copy too.
    return f"{bytes_}, 'four'::BLOB || {bytes_}"


def fingerprint(context: PlanContext) -> Sql:
    return context.load("store.fingerprint", line_count="count(*)", digest=digest(context.types))


def part_digest(row_digests: str) -> str:
    """Of a partition, from the sum of its rows' digests. Needs the scale's `decimals`."""
    return digest({row_digests: "HUGEINT", "basket_count": "BIGINT", "decimals": "INTEGER"})


def window_signature(part_digests: str) -> str:
    """An aggregate over a window's partitions."""
    return digest({f"sum({part_digests})": "HUGEINT"})
