"""Following the spelling of collated keys, so that 'Tea' keeps the ids and the history of 'tea'."""

from duckhui.plan.context import PlanContext
from duckhui.store.transaction import RefreshTransaction


def follow_source(transaction: RefreshTransaction, context: PlanContext) -> None:
    schema = context.schema
    if "item" in context.collations and (
        spellings := _new(transaction, context, "item", f"{schema}._items")
    ):
        _respell(transaction, f"{schema}._items", "item", spellings)
        _respell_sets(transaction, context, spellings)
    tables = ["_extents", "_results", "_changes", "_filter"]
    tables += ["_frames", "_landmarks"] * context.counts_baskets
    for key in context.groups.keys() & context.collations.keys():
        if spellings := _new(transaction, context, key, f"{schema}._extents"):
            for table in tables:
                _respell(transaction, f"{schema}.{table}", key, spellings)


def _new(transaction: RefreshTransaction, context: PlanContext, key: str, table: str) -> str | None:
    """A table of the keys whose spelling has changed, if there are any."""
    collate = context.collate(key)
    query = context.load("stream_detection.spellings", key=key, table=table, collate=collate)
    spellings = transaction.table(query)
    return spellings if transaction.has_rows(spellings) else None


def _respell(transaction: RefreshTransaction, table: str, key: str, spellings: str) -> None:
    transaction.run(f"UPDATE {table} SET {key} = spelling FROM {spellings} WHERE {key} = former")


def _respell_sets(transaction: RefreshTransaction, context: PlanContext, spellings: str) -> None:
    """A new spelling may sort elsewhere, and the members' utilities are in the same order."""
    schema = context.schema
    itemsets = transaction.table(context.load("stream_detection.respelled", spellings=spellings))
    results = transaction.table(
        "SELECT result.* REPLACE (list_select(item_utilities, places) AS item_utilities) "
        f"FROM {schema}._results AS result JOIN {itemsets} USING (itemset_id)"
    )
    transaction.replace_rows(f"{schema}._results", "itemset_id", results)
    rows = f"(SELECT * EXCLUDE (places) FROM {itemsets})"
    transaction.replace_rows(f"{schema}._itemsets", "itemset_id", rows)
