"""The questions that analysts ask first, on two real shops."""

import duckhui
from benchmarks.table import format_seconds, print_table
from benchmarks.timing import bench_file, query_seconds, warm

SHOPS = ("journey", "online_retail")
BUNDLES = "top_k := 100, min_length := 2"
SOLID = f"{BUNDLES}, max_length := 4, min_support := 20"
QUESTIONS = {
    f"`{options}`": f"FROM hui_mine({{file}}, {options})"
    for options in (BUNDLES, SOLID, f"{SOLID}, min_lift := 3", f"{BUNDLES}, min_bond := 0.2")
} | {
    "Rules for the 500th best-selling `antecedent`": "FROM hui_rules({file}, antecedent := [{item}])",
    "The top 10,000 rules of up to 4 items": "FROM hui_rules({file}, top_k := 10000, max_length := 4)",
    "Scoring 100,000 itemsets of up to 4 items": "FROM hui_score({file}, '{shop}')",
}


def main() -> None:
    con = warm(duckhui.connect())
    times: dict[str, list[str]] = {question: [] for question in QUESTIONS}
    for shop in SHOPS:
        file = bench_file(shop)
        by_sales = f"SELECT item FROM {file} GROUP BY item ORDER BY count(*) DESC, item OFFSET 499"
        item = repr(con.execute(by_sales).fetchall()[0][0])
        mined = f"hui_mine({file}, top_k := 100000, min_support := 5, max_length := 4)"
        con.execute(f"CREATE TABLE {shop} AS FROM {mined}")
        for question, query in QUESTIONS.items():
            query = query.format(file=file, item=item, shop=shop)
            times[question].append(format_seconds(query_seconds(con, query)))
    per_store = (
        f"FROM hui_mine({bench_file('journey')}, top_k := 10, min_length := 2, group_by := 'store')"
    )
    times["The top 10 bundles of every store"] = [
        format_seconds(query_seconds(con, per_store)),
        "-",
    ]
    print_table(["Question", *SHOPS], ([question, *own] for question, own in times.items()))


if __name__ == "__main__":
    main()
