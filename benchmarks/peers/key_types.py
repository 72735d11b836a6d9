"""The same case with integers, and with text ids and decimal money as sales data has them."""

from pathlib import Path

import duckdb

from benchmarks.cases import Case
from benchmarks.timing import query_seconds

RUNS = 3
_NUMBERED = """(
    SELECT (dense_rank() OVER (ORDER BY basket))::INTEGER AS basket,
        (dense_rank() OVER (ORDER BY item))::INTEGER AS item, utility
    FROM read_parquet({file}, file_row_number = true) ORDER BY file_row_number
)"""
_TEXTS = (
    "(SELECT 'order-' || basket AS basket, 'sku-' || item AS item, {money} AS utility FROM {file})"
)
MONEY = {"DECIMAL": "(utility * 0.01)::DECIMAL(12, 2)", "DOUBLE": "utility / 100"}


def time_key_types(case: Case, folder: Path) -> tuple[dict[str, float], list[str]]:
    """The seconds for 'integers' and for each type of `MONEY`, and any wrong answers."""
    import duckhui  # Late, so that the peers can be timed where it is not installed.

    numbered = case._replace(source=_NUMBERED.format(file=case.relation))
    forms = {"integers": numbered.written_to(folder / "integers.parquet")}
    threshold = f"min_utility := {int(case.options['min_utility']) / 100}"
    for type_, money in MONEY.items():
        source = _TEXTS.format(file=forms["integers"].relation, money=money)
        texts = case._replace(source=source, arguments=threshold)
        forms[type_] = texts.written_to(folder / f"{type_}.parquet")
    with duckhui.connect() as con:
        problems = [
            f"duckhui's answer is wrong with {name}"
            for name, form in forms.items()
            if not _is_right(con, form, 100 if name in MONEY else 1)
        ]
        # In turns, so that a busy moment slows all of them.
        runs = [[query_seconds(con, each.query, 1) for each in forms.values()] for _ in range(RUNS)]
    return dict(zip(forms, map(min, zip(*runs, strict=True)), strict=True)), problems


def _is_right(con: duckdb.DuckDBPyConnection, case: Case, factor: int) -> bool:
    summary = f"SELECT count(*), sum((utility * {factor})::BIGINT), sum(len(itemset)) {case.query}"
    return con.execute(summary).fetchall() == [case.expected]
