"""Small inputs for tests, and calls to the SQL functions."""

import itertools
from fractions import Fraction

import naive
from hypothesis import strategies as st


def sql_value(value):
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(sql_value, value)) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return "NULL"
    return (
        str(value)
        if isinstance(value, int | float | Fraction)
        else "'" + str(value).replace("'", "''") + "'"
    )


def call(function, *positional, **options):
    arguments = [
        *map(sql_value, positional),
        *(f"{k} := {sql_value(v)}" for k, v in options.items()),
    ]
    return f"FROM {function}({', '.join(arguments)})"


def load(con, lines, columns="basket INTEGER, item VARCHAR, utility INTEGER", table="sales"):
    con.execute(f"CREATE OR REPLACE TABLE {table} ({columns})")
    insert(con, lines, table)


def insert(con, lines, table="sales"):
    if lines:
        rows = ", ".join("(" + ", ".join(map(sql_value, line)) + ")" for line in lines)
        con.execute(f"INSERT INTO {table} VALUES {rows}")


def lines_of(*baskets):
    """Baskets as dicts, or as lists of pairs where an item repeats."""
    return [
        (number, item, utility)
        for number, basket in enumerate(baskets, start=1)
        for item, utility in (basket.items() if isinstance(basket, dict) else basket)
    ]


def priced(text, **prices):
    """Baskets in the papers' notation, 'A2 C1 | B3', with each quantity times its price."""
    return lines_of(
        *(
            {entry[0]: int(entry[1:]) * prices[entry[0]] for entry in basket.split()}
            for basket in text.split("|")
        )
    )


def mined(con, function="hui_mine", source="sales", **options):
    """Rows as the oracle gives them, in the order they came."""
    query = f"SELECT itemset, utility, support {call(function, source, **options)}"
    rows = con.execute(query).fetchall()
    return [(tuple(itemset), naive.exact(utility), support) for itemset, utility, support in rows]


def earnings(con, **options):
    return {"".join(itemset): utility for itemset, utility, _ in mined(con, **options)}


def assert_same(rows, expected, options):
    if "top_k" not in options:
        rows = sorted(rows, key=lambda row: naive.best_first(row, options.get("measure", "total")))
    assert rows == expected


COUI_PAPER = priced(
    "B12 C2 E2 | B12 D2 E1 | A2 C1 E1 | A1 D2 E1 | C4 E2 | A1 B2 | B20 D2 E1 | A3 C25 D6 E1 "
    "| A1 B2 | C16 E1",
    A=3,
    B=5,
    C=1,
    D=3,
    E=5,
)

THUI_PAPER = priced(
    "C26 E1 | B6 D1 E1 | A12 D1 | B1 D7 | C12 E2 | A1 B4 E1 | B10 E1 | A1 C1 D3 E1 | A1 B1 C27 "
    "| B6 C2 | B3 D2 | B2 C1",
    A=3,
    B=10,
    C=1,
    D=6,
    E=5,
)

ITEMS = "abcdefg"
UTILITIES = [
    st.integers(1, 9),
    st.integers(-9, 9),
    st.integers(0, 1),
    st.integers(-3, 0),
    st.sampled_from([-20, 0, 2, 2, 2, 25]),
]


@st.composite
def sales(draw, most_baskets=9):
    """Lines in any order, with repeats, zeros, mixed signs and many ties."""
    utilities = draw(st.sampled_from(UTILITIES))
    basket = st.lists(st.tuples(st.sampled_from(ITEMS), utilities), min_size=1, max_size=9)
    lines = lines_of(*draw(st.lists(basket, min_size=1, max_size=most_baskets)))
    draw(st.randoms(use_true_random=False)).shuffle(lines)
    return lines


def some_items(most):
    return st.lists(st.sampled_from(ITEMS), min_size=1, max_size=most, unique=True)


THRESHOLDS = {
    "min_utility": st.integers(1, 30),
    "min_share": st.sampled_from([0.01, 0.1, 0.25, 0.5, 1]),
    "top_k": st.integers(1, 12),
    "min_support": st.sampled_from([1, 2, 3, 0.25, 0.5]),
}
CONSTRAINTS = {
    "min_length": st.integers(1, 3),
    "max_length": st.integers(1, 4),
    "containing": some_items(2),
    "excluding": some_items(2),
    "min_lift": st.sampled_from([0.5, 1, 1.5, 2]),
    "min_bond": st.sampled_from([0.2, 0.5, 1]),
    "min_all_confidence": st.sampled_from([0.25, 0.5, 1]),
    "kind": st.sampled_from(["closed", "maximal"]),
}
MEASURES = ("total", "average", "support", "total")


@st.composite
def options(draw, thresholds=tuple(THRESHOLDS), constraints=tuple(CONSTRAINTS), measures=MEASURES):
    """Any combination of options that do not contradict each other."""
    names = itertools.chain(
        draw(st.lists(st.sampled_from(thresholds), min_size=1, max_size=2, unique=True)),
        draw(st.lists(st.sampled_from(constraints), max_size=3, unique=True)),
    )
    chosen = {name: draw((THRESHOLDS | CONSTRAINTS)[name]) for name in names}
    if (measure := draw(st.sampled_from(measures))) != "total":
        chosen["measure"] = measure
    if measure == "average" and "min_utility" in chosen:
        chosen["min_utility"] /= 4  # An average can lie between two whole numbers.
    if chosen.get("kind") == "maximal" and "top_k" in chosen:
        chosen["kind"] = "closed"
    if set(chosen.get("containing", ())) & set(chosen.get("excluding", ())):
        del chosen["excluding"]
    if "max_length" in chosen:
        least = max(chosen.get("min_length", 1), len(chosen.get("containing", ())))
        chosen["max_length"] = max(chosen["max_length"], least)
    return chosen
