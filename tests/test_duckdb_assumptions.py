"""What duckhui/engine takes for granted and DuckDB does not promise.

If one of these fails on a new release, mend the module that it names before looking at others.
"""

import json

import pytest

from duckhui.engine import guards
from duckhui.engine.quoting import identifier, literal


def test_the_probe_is_bound_before_planning_resumes(con):
    """engine/probe.py. A stale answer would give the second query the first one's type."""
    for type_ in ("VARCHAR", "DATE"):
        source = f"(SELECT 1 AS basket, ''2024-01-01''::{type_} AS item, 1 AS utility)"
        assert str(con.sql(f"FROM hui_mine('{source}', top_k := 1)").types[0]) == f"{type_}[]"


def test_only_quotes_need_escaping(con):
    """engine/quoting.py"""
    text = "a'b\"c\\' -- $x\n/* \u00a0"
    row = con.sql(f"SELECT {literal(text)} AS {identifier(text)}")
    assert (row.columns, row.fetchall()) == ([text], [(text,)])


@pytest.fixture
def hashed(con):
    """The tables on the hashed side of a query's first hash join."""
    for name, size in {"small": 100, "medium": 1000, "large": 3000}.items():
        con.execute(f"CREATE TABLE {name} AS SELECT range AS n, range AS m FROM range({size})")

    def walk(node):
        yield node
        for child in node["children"]:
            yield from walk(child)

    def tables(query):
        (plan,) = json.loads(con.execute(f"EXPLAIN (FORMAT json) {query}").fetchall()[0][1])
        join = next(node for node in walk(plan) if "HASH" in node["name"].upper())
        scans = (node["extra_info"].get("Table") for node in walk(join["children"][1]))
        return {name.rpartition(".")[2].strip('"') for name in scans if name}

    return tables


def test_an_opaque_in_hashes_its_subquery(hashed):
    condition = "n IN (SELECT n FROM large)"
    assert hashed(f"FROM small WHERE {guards.opaque(condition)}") == {"large"}


def test_the_side_that_seems_selective_is_hashed(hashed):
    """DuckDB 1.4 heeds it only after a window or a grouping."""
    numbered = "SELECT n, row_number() OVER (ORDER BY n) AS place FROM large QUALIFY {}"
    query = f"SELECT count(*) FROM medium JOIN ({numbered}) USING (n)"
    assert hashed(query.format("true")) == {"medium"}
    assert hashed(query.format(guards.seems_selective("place"))) == {"large"}


def test_the_side_that_seems_large_is_not_hashed(hashed):
    query = "SELECT count(*) FROM large JOIN (SELECT n FROM small {}) USING (n)"
    assert hashed(query.format("")) == {"small"}
    assert hashed(query.format(guards.seems_large("n"))) == {"large"}


def test_a_join_in_order_stays_above_the_others(hashed):
    query = "SELECT large.m, all_n FROM large JOIN medium USING (n) {}"
    dictionary = "(SELECT list(n) AS all_n FROM small)"
    assert hashed(query.format(f"CROSS JOIN {dictionary}")) == {"medium", "small"}
    assert hashed(query.format(guards.join_in_order(f"{dictionary} ON true"))) == {"medium"}
