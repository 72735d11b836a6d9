"""Whether bundles hold on held-out months and stay away from noise, and how long they take."""

import argparse

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.cases import data_folder
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, warm

SHOPS = ("journey_types", "journey", "online_retail")
HALVES = {"before July": "month(ts) < 7", "from July": "month(ts) >= 7"}
HOLDS = 1.3  # times chance
_TOP_20 = "top_k := 20, min_length := 2, max_length := 4, min_support := 5"
WAYS = {
    "`hui_bundles`": "hui_bundles('{}')",
    "Top 20 by utility": f"hui_mine('{{}}', {_TOP_20})",
    "With `min_lift := 3`": f"hui_mine('{{}}', {_TOP_20}, min_lift := 3)",
}
SHUFFLES = 10


def held_out(con: DuckDBPyConnection, shop: str, half: str) -> list[str]:
    """Of the chosen itemsets whose every item still sells in the other half, those that hold."""
    con.execute(f"CREATE OR REPLACE VIEW half AS FROM {bench_file(shop)} WHERE {half}")
    con.execute(f"CREATE OR REPLACE VIEW rest AS FROM {bench_file(shop)} WHERE NOT {half}")
    cells = []
    for call in WAYS.values():
        con.execute(f"CREATE OR REPLACE TABLE chosen AS SELECT itemset FROM {call.format('half')}")
        counts = f"count(*) FILTER (adjusted_lift >= {HOLDS}), count(lift)"
        held, on_sale = con.execute(f"SELECT {counts} FROM hui_score('rest', 'chosen')").fetchone()
        cells.append(f"{held} of {on_sale}")
    return cells


def shuffle(con: DuckDBPyConnection, lines: str, seed: int) -> None:
    """Each line goes to the basket of a random other, so baskets keep their sizes and items their sales."""
    con.execute(f"""
        CREATE OR REPLACE TABLE shuffled AS
        SELECT basket, item, utility
        FROM (SELECT basket, row_number() OVER (ORDER BY basket) AS place FROM {lines})
        JOIN (SELECT item, utility, row_number() OVER (ORDER BY hash(basket, item, {seed})) AS place FROM {lines})
        USING (place)
    """)


def noisy_runs(con: DuckDBPyConnection, lines: str) -> list[str]:
    counts = dict.fromkeys(WAYS.values(), 0)
    for seed in range(SHUFFLES):
        shuffle(con, lines, seed)
        for call in counts:
            counts[call] += bool(con.execute(f"FROM {call.format('shuffled')}").fetchall())
    return [f"{count} of {SHUFFLES}" for count in counts.values()]


def planted(con: DuckDBPyConnection, lines: str) -> list[str]:
    """A new pair and a new triple, each in 1% of the shuffled baskets. Which rows hold their items?"""
    shuffle(con, lines, 0)
    con.execute("""
        CREATE OR REPLACE TABLE planted AS
        SELECT basket, item::VARCHAR AS item, utility FROM shuffled
        UNION ALL
        SELECT basket, unnest([['p1', 'p2'], ['t1', 't2', 't3']][lot + 1]), (SELECT median(utility) FROM shuffled)
        FROM (SELECT DISTINCT basket, (hash(basket) % 100)::INTEGER AS lot FROM shuffled) WHERE lot < 2
    """)
    has_new = "list_has_any(itemset, ['p1', 'p2', 't1', 't2', 't3'])"
    found = (
        con.execute(
            f"SELECT itemset FROM {call.format('planted')} WHERE {has_new} ORDER BY ALL"
        ).fetchall()
        for call in WAYS.values()
    )
    return [
        ", ".join(" + ".join(row[0]) for row in rows) or "none"
        if len(rows) <= 2
        else f"{len(rows)} rows"
        for rows in found
    ]


def export(con: DuckDBPyConnection, name: str, file: str, columns: str) -> str:
    path = data_folder() / "exports" / file
    con.execute(f"CREATE TABLE {name} AS SELECT DISTINCT {columns} FROM read_csv(?)", [str(path)])
    return name


def times(con: DuckDBPyConnection, shop: str) -> list[str]:
    file, spent = bench_file(shop), []
    renumbered = "dense_rank() OVER (ORDER BY copy, basket) AS basket, item, utility"
    copies = f"SELECT {renumbered} FROM {file}, range(10) AS t(copy)"
    parts = [f"FROM {file} WHERE {part}" for part in ("true", *HALVES.values())]
    for lines in (*parts, copies):
        con.execute(f"CREATE OR REPLACE TABLE timed AS {lines}")
        spent.append(query_seconds(con, "FROM hui_bundles('timed')"))
    weeks = "ts := 'ts', slide := '1 week', width := '4 weeks', kind := 'bundles'"
    windows = query_seconds(con, f"FROM hui_windows({file}, {weeks})", runs=1)
    return [
        *map(format_seconds, spent),
        format_ratio(spent[-1] / spent[0]),
        format_seconds(windows),
    ]


def quality(con: DuckDBPyConnection) -> None:
    rows = (
        [shop, name, *held_out(con, shop, half)] for shop in SHOPS for name, half in HALVES.items()
    )
    print_table(["Data", "Chosen on the months", *WAYS], rows)
    columns = '"Transaction" AS basket, Item AS item, 1 AS utility'
    sources = {
        "journey_types, January": f"(FROM {bench_file('journey_types')} WHERE month(ts) = 1)",
        "A bakery": export(con, "bakery", "bakery_no_prices.csv", columns),
    }
    for heading, trial in (
        ("Shuffled: runs with a row", noisy_runs),
        ("Planted: rows with a new item", planted),
    ):
        print()
        print_table(
            [heading, *WAYS], ([name, *trial(con, lines)] for name, lines in sources.items())
        )
    print()
    for name, item in (("products", "Product ID"), ("categories", "Sub-Category")):
        export(
            con, name, "superstore.csv", f'"Order ID" AS basket, "{item}" AS item, Sales AS utility'
        )
        print(f"Superstore's {name}: {len(duckhui.bundles(name, con=con))} bundles")


def speed(con: DuckDBPyConnection) -> None:
    header = ["Data", "Whole", *HALVES, "Ten copies", "Growth", "Weekly four-week windows"]
    print_table(header, ([shop, *times(con, shop)] for shop in SHOPS))


def main() -> None:
    suites = {"quality": quality, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=suites)
    for name in parser.parse_args().suites:
        suites[name](warm(duckhui.connect()))


if __name__ == "__main__":
    main()
