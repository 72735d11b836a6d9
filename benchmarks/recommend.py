"""Whether hui_recommend finds an item that was hidden in a held-out cart, and how long it takes."""

import argparse
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

import duckhui
from benchmarks.table import format_ratio, format_seconds, print_table
from benchmarks.timing import bench_file, seconds, warm

SHOPS = ("journey_types", "journey", "online_retail")
CARTS = 10_000
_OFFERS = 3


def hold_out(con: DuckDBPyConnection, shop: str) -> None:
    """Carts are baskets of two items or more, less one. The rules never see those baskets."""
    con.execute(f"""
        CREATE OR REPLACE TABLE lines AS
        SELECT basket, item, sum(utility)::BIGINT AS utility FROM {bench_file(shop)} GROUP BY ALL ORDER BY ALL;
        CREATE OR REPLACE TABLE hidden AS
        SELECT basket, unnest(arg_min({{item: item, utility: utility}}, md5_number(basket || ' ' || item)))
        FROM lines GROUP BY basket HAVING count(*) > 1 ORDER BY md5_number(basket::VARCHAR) LIMIT {CARTS};
        CREATE OR REPLACE TABLE sales AS FROM lines ANTI JOIN hidden USING (basket);
        CREATE OR REPLACE TABLE carts AS
        SELECT basket, item FROM lines SEMI JOIN hidden USING (basket) ANTI JOIN hidden USING (basket, item)
    """)


def offer_best_sellers(con: DuckDBPyConnection, amount: str) -> None:
    """The best that each cart lacks."""
    con.execute(f"""
        CREATE OR REPLACE TABLE offers AS
        WITH best AS (SELECT item, {amount} AS sold FROM sales GROUP BY item ORDER BY sold DESC, item LIMIT 200)
        SELECT basket, item FROM (SELECT basket, best.* FROM hidden, best) ANTI JOIN carts USING (basket, item)
        QUALIFY row_number() OVER (PARTITION BY basket ORDER BY sold DESC, item) <= {_OFFERS}
    """)


def outcome(con: DuckDBPyConnection) -> tuple[int, int, int]:
    """The carts with an offer, the hits, and what those earned."""
    sums = "count(DISTINCT basket), count(utility), coalesce(sum(utility), 0)"
    return con.execute(
        f"SELECT {sums} FROM offers LEFT JOIN hidden USING (basket, item)"
    ).fetchone()


def trials(con: DuckDBPyConnection, more: str) -> Iterator[tuple[str, str]]:
    """Each leaves its table `offers`, and gives its name and its time."""
    for name, amount in (("baskets", "count(*)"), ("utility", "sum(utility)")):
        offer_best_sellers(con, amount)
        yield f"Best sellers by {name}", ""
    for rank_by in ("confidence", "utility"):
        call = f"hui_recommend('sales', 'carts', rank_by := '{rank_by}'{more})"
        query = f"CREATE OR REPLACE TABLE offers AS FROM {call}"
        spent = seconds(lambda query=query: con.execute(query), runs=2)
        yield f"`rank_by := '{rank_by}'`", format_seconds(spent)


def rows(con: DuckDBPyConnection, shop: str, more: str) -> Iterator[list[str]]:
    hold_out(con, shop)
    found = [(name, *outcome(con), spent) for name, spent in trials(con, more)]
    usual_hits = found[0][2]
    for name, served, hits, earned, spent in found:
        figures = (
            f"{served:,}",
            f"{hits:,}",
            format_ratio(hits / usual_hits),
            f"{earned / 100:,.0f}",
        )
        yield [shop, name, *figures, spent]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--max-length", type=int, default=2)
    more = f", max_length := {parser.parse_args().max_length}"
    con = warm(duckhui.connect())
    header = ["Data", "Three offers", "Carts served", "Hits", "Against best sellers", "Hits earned"]
    print_table([*header, "Time"], (row for shop in SHOPS for row in rows(con, shop, more)))


if __name__ == "__main__":
    main()
