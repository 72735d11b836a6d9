"""After `duckhui compile`, no query needs a kernel signature that it has not compiled."""

import subprocess
import sys

import pytest

import duckhui

pytestmark = pytest.mark.slow

SALES = """
    CREATE TABLE sales AS
    SELECT i // 4 AS basket, (hash(i) % 9)::INTEGER AS item, i % 7 - 1 AS utility, i // 200 AS store,
        DATE '2024-01-01' + (i // 40)::INTEGER AS day
    FROM range(400) t(i);
    CREATE TABLE large AS SELECT i // 3 AS basket, i % 11 AS item, 1 AS utility FROM range(300_000) t(i)
"""
DAYS = "ts := 'day', slide := '1 day', width := '3 days'"
KEYS = ("INTEGER", "BIGINT", "UINTEGER", "VARCHAR", "HUGEINT")
OPTIONS = (
    "top_k := 5",
    "top_k := 5, min_lift := 1, containing := [1]",
    "min_utility := 9, kind := 'closed', min_bond := 0.01",
    "min_utility := 9, kind := 'maximal'",
    "min_utility := 9999",
)


def statements():
    for type_ in KEYS:
        keys = f"basket := 'basket::{type_}', item := 'item::{type_}'"
        for more in ("min_utility := 9", "top_k := 2", "top_k := 2, group_by := 'store'"):
            yield f"FROM hui_mine('sales', {keys}, {more})"
        yield f"FROM hui_mine('sales', {keys}, min_support := 2, min_utility := 9, group_by := 'store')"
    yield from (f"FROM hui_mine('sales', {options})" for options in OPTIONS)
    for algorithm in ("coui", "thui", "two_phase"):
        yield f"FROM hui_windows('sales', {DAYS}, min_utility := 30, algorithm := '{algorithm}')"
    yield f"FROM hui_changes('sales', {DAYS}, top_k := 3)"
    yield f"FROM hui_filter('sales', {DAYS}, min_utility := 30)"
    yield "FROM hui_bundles('sales', customer := 'store', min_adjusted_lift := 1, significance := 1)"
    yield "FROM hui_contrast('sales', segment := 'day', group_by := 'store', min_length := 1)"
    yield f"FROM hui_changes('sales', {DAYS}, kind := 'bundles')"
    yield "FROM hui_rules('sales', top_k := 5, min_confidence := 0.1)"
    yield "FROM hui_recommend('sales', 'sales', max_p_value := 1, consequent := [1], max_length := 3)"
    yield "FROM hui_score('sales', '(SELECT [1, 2] AS itemset)', group_by := 'store')"
    yield f"CALL hui_create_stream('daily', 'sales', {DAYS}, min_utility := 30)"
    yield "CALL hui_create_index('stored', 'large')"
    for limit in ("1GB", "32MB"):
        yield f"SET memory_limit = '{limit}'"
        yield from (f"FROM hui_mine_index('stored', {options})" for options in OPTIONS)
    yield from (f"FROM hui_mine('large', {options})" for options in OPTIONS)
    yield "SET memory_limit = '80MB'"
    yield "FROM hui_bundles('large', customer := 'basket // 9', min_adjusted_lift := 1)"
    yield "FROM hui_rules('large', top_k := 5, min_confidence := 0.1)"


def signatures():
    """Of every kernel that is imported, those in use."""
    from numba.core.dispatcher import Dispatcher

    modules = [each for name, each in sys.modules.items() if name.startswith("duckhui.")]
    kernels = {
        each for own in modules for each in vars(own).values() if isinstance(each, Dispatcher)
    }
    return {each.__qualname__: set(each.signatures) for each in kernels}


def test_no_query_compiles_afterwards(tmp_path):
    """In a new process, where a signature is in use only if the command or a query asked for it."""
    done = subprocess.run([sys.executable, __file__], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    from duckhui.cli.commands import app

    app(["compile"], standalone_mode=False)
    before = signatures()
    assert all(before.values()), [name for name in before if not before[name]]
    with duckhui.connect(config={"threads": 2}) as con:
        con.execute(SALES)
        for statement in statements():
            con.execute(statement).fetchall()
            new = {name: own - before.get(name, set()) for name, own in signatures().items()}
            assert not any(new.values()), (statement, {k: v for k, v in new.items() if v})
