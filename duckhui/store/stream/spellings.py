"""Following the spelling of collated keys, so that 'Tea' keeps the ids and the history of 'tea'."""

from duckhui.plan.sales import Sales
from duckhui.store.workbench import Workbench


def follow_source(bench: Workbench, sales: Sales, schema: str) -> None:
    if "item" in sales.collations and (spellings := _new(bench, sales, "item", f"{schema}._items")):
        _respell(bench, f"{schema}._items", "item", spellings)
        _respell_itemsets(bench, sales, schema, spellings)
    tables = ["_extents", "_results", "_changes", "_filter"]
    tables += ["_frames", "_landmarks"] * isinstance(sales.request.slide, int)
    for key in sales.groups.keys() & sales.collations.keys():
        if spellings := _new(bench, sales, key, f"{schema}._extents"):
            for table in tables:
                _respell(bench, f"{schema}.{table}", key, spellings)


def _new(bench: Workbench, sales: Sales, key: str, table: str) -> str | None:
    """A table of the keys whose spelling has changed, if there are any."""
    query = sales.pipeline.render(
        "stream/spellings", key=key, table=table, collate=sales.collate(key)
    )
    spellings = bench.table(query, sales.pipeline)
    return spellings if bench.value(f"SELECT count(*) FROM {spellings}") else None


def _respell(bench: Workbench, table: str, key: str, spellings: str) -> None:
    bench.run(f"UPDATE {table} SET {key} = spelling FROM {spellings} WHERE {key} = former")


def _respell_itemsets(bench: Workbench, sales: Sales, schema: str, spellings: str) -> None:
    """A new spelling may sort elsewhere, and the members' utilities are in the same order."""
    itemsets = bench.table(sales.pipeline.render("stream/respelled", spellings=spellings))
    results = bench.table(
        "SELECT result.* REPLACE (list_select(item_utilities, places) AS item_utilities) "
        f"FROM {schema}._results AS result JOIN {itemsets} USING (itemset_id)"
    )
    bench.replace_rows(f"{schema}._results", "itemset_id", results)
    bench.replace_rows(
        f"{schema}._itemsets", "itemset_id", f"(SELECT * EXCLUDE (places) FROM {itemsets})"
    )
