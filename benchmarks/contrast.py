"""Whether hui_contrast finds the seasons, and nothing in shuffled segments, and how long it takes."""

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.table import format_seconds, print_table
from benchmarks.timing import bench_file, seconds, warm

SEGMENTS = (("journey_types", "month(ts)"), ("journey", "store"), ("online_retail", "month(ts)"))
SHUFFLES = 3
_NOVEMBER = {
    "`hui_contrast`": "hui_contrast({}, segment := 'month(ts)', top_k := 5) WHERE segment = 11",
    "Top by utility": "hui_mine('november', top_k := 5, min_length := 2)",
}


def november(con: DuckDBPyConnection) -> None:
    file = bench_file("journey_types")
    con.execute(f"CREATE VIEW november AS FROM {file} WHERE month(ts) = 11")
    columns = (
        con.execute(f"SELECT array_to_string(itemset, ' + ') FROM {call.format(file)}").fetchall()
        for call in _NOVEMBER.values()
    )
    rows = zip(*columns, strict=True)
    print_table(
        ["November", *_NOVEMBER], ([str(n), a, b] for n, ((a,), (b,)) in enumerate(rows, 1))
    )


def shuffled_rows(con: DuckDBPyConnection, seed: int) -> int:
    """Each basket takes the segment of a random other, so segments keep their sizes."""
    con.execute(f"""
        CREATE OR REPLACE VIEW shuffled AS
        WITH baskets AS (SELECT DISTINCT basket, segment FROM sales)
        SELECT basket, item, utility, other AS segment FROM sales
        JOIN (SELECT basket, row_number() OVER (ORDER BY hash(basket, {seed})) AS place FROM baskets) USING (basket)
        JOIN (SELECT segment AS other, row_number() OVER (ORDER BY basket) AS place FROM baskets) USING (place)
    """)
    return len(duckhui.contrast("shuffled", segment="segment", min_length=1, con=con))


def by_segment(con: DuckDBPyConnection, shop: str, segment: str) -> list[str]:
    file = bench_file(shop)
    con.execute(f"CREATE OR REPLACE TABLE sales AS SELECT *, {segment} AS segment FROM {file}")
    query = f"CREATE OR REPLACE TABLE found AS FROM hui_contrast({file}, segment := '{segment}')"
    spent = seconds(lambda: con.execute(query).fetchall(), runs=1)
    counts = "count(*), count(DISTINCT segment), (SELECT count(DISTINCT segment) FROM sales)"
    [(rows, with_rows, segments)] = con.execute(f"SELECT {counts} FROM found").fetchall()
    noise = ", ".join(str(shuffled_rows(con, seed)) for seed in range(SHUFFLES))
    return [f"{with_rows} of {segments}", f"{rows:,}", format_seconds(spent), noise]


def main() -> None:
    con = warm(duckhui.connect())
    november(con)
    print()
    header = [
        "Data",
        "Segment",
        "With a row",
        "Rows",
        "Time",
        "Rows when shuffled, with single items",
    ]
    print_table(header, ([shop, f"`{by}`", *by_segment(con, shop, by)] for shop, by in SEGMENTS))


if __name__ == "__main__":
    main()
