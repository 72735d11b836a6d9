"""Compiling every kernel ahead of the first query, by running small queries that reach them all."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from duckhui.engine.registry import connect

# Many baskets are the same, and they are more than that memory holds, so that their trees are merged.
_LINES = """
    CREATE TABLE many AS
    SELECT i // 3 AS basket, (i % 7)::INTEGER AS item, 1 + i % 5 AS utility FROM range(200_000) t(i);
    CREATE TABLE few AS FROM many LIMIT 30
"""
_LITTLE_MEMORY = "16MB"


def compile_kernels() -> None:
    """Numba keeps the code for later processes, and compiles none that it has kept already."""
    with (
        TemporaryDirectory() as spill,
        connect(config={"threads": 1, "temp_directory": spill}) as con,
    ):
        con.execute(_LINES)
        for statement in _statements():
            con.execute(statement).fetchall()


def _statements() -> Iterator[str]:
    for item in ("item", "item::BIGINT", "item::VARCHAR"):
        yield f"FROM hui_mine('few', item := '{item}', min_utility := 1)"
    yield "FROM hui_mine('few', min_utility := 1, kind := 'maximal', algorithm := 'coui')"
    yield "FROM hui_mine('few', top_k := 2)"
    # So many itemsets, none of them significant, that their pairs are sifted.
    dense = "(SELECT i // 20 AS basket, i % 40 AS item, 1 AS utility FROM range(120) t(i))"
    yield f"FROM hui_bundles('{dense}', min_support := 1)"
    apart = "(SELECT i AS basket, i % 2 AS item, 1 AS utility FROM range(40) t(i))"
    yield f"FROM hui_contrast('{apart}', segment := 'basket % 2', min_length := 1)"
    yield "FROM hui_recommend('few', 'few')"
    yield "FROM hui_score('few', '(SELECT [1, 2] AS itemset)')"
    yield "FROM hui_windows('few', slide := 1, width := 2, min_utility := 1, algorithm := 'thui')"
    yield f"SET memory_limit = '{_LITTLE_MEMORY}'"
    yield "FROM hui_mine('many', min_utility := 2, min_bond := 0.01)"
