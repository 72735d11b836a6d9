"""Ways to steer DuckDB's choice of joins, which `sql/` writes as `@name(...)`. None alters a result.

Its estimates inside our plans are often 1, so it may hash the large side of a join or pick a
quadratic order. tests/test_duckdb_assumptions.py checks that each guard still has its effect.
"""

from collections.abc import Callable


def opaque(condition: str) -> str:
    """A filter that stays as written: an IN hashes its subquery, and no LEFT JOIN turns inner."""
    return f"coalesce({condition}, false)"


def seems_selective(never_negative: str) -> str:
    """A condition that always holds. It lowers the estimate, so its side of a join is hashed."""
    return f"abs({never_negative}) = {never_negative}"


def seems_large(*columns: str) -> str:
    """Ends a query. It adds no rows but raises the estimate, so the other side is hashed."""
    selected = ", ".join(f"n AS {column}" for column in columns)
    return f"UNION ALL BY NAME (SELECT {selected} FROM range(10_000_000_000) t(n) LIMIT (SELECT 0))"


def join_in_order(relation_and_condition: str) -> str:
    """A join that always finds a row. DuckDB seldom moves an outer join."""
    return f"LEFT JOIN {relation_and_condition}"


GUARDS: dict[str, Callable[..., str]] = {
    guard.__name__: guard for guard in (opaque, seems_selective, seems_large, join_in_order)
}
