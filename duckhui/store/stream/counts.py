"""Counting for a stream, where a partition's count of an itemset is made only once."""

from duckhui.plan import counting
from duckhui.plan.counting import MEASURING, Candidates, LookupLimit
from duckhui.plan.steps import Part, Step, load, step
from duckhui.store.stream.search import Snapshot

# An itemset whose bound is this near the threshold is counted in each partition that is read
# anyway. If it reaches the threshold later, the old partitions need not be read again.
NEAR = 0.9


def count(snapshot: Snapshot, itemsets: Part) -> Candidates:
    """Have counts stored for a relation of (scope, items), in all the parts of those scopes."""
    candidates = _candidates(snapshot, itemsets)
    _store(snapshot, candidates.sets, snapshot.step("uncounted", *candidates), MEASURING)
    return candidates


def totals(snapshot: Snapshot, candidates: Candidates) -> Step:
    """The candidates with their units, support and TWU, from the stored counts."""
    stored = snapshot.step("stored_counts", *candidates)
    return snapshot.transaction.keep(step("counting.totals", *candidates, counts=stored))


def promising_totals(snapshot: Snapshot, bounded: Step, limit: LookupLimit) -> Step:
    """The totals of the rows whose `upper_bound` reaches their `min_units`."""
    promising = _candidates(snapshot, bounded.where("upper_bound >= min_units"))
    uncounted = snapshot.step("uncounted", *promising)
    parts = snapshot.transaction.table("SELECT DISTINCT part FROM ", uncounted)
    near = _candidates(snapshot, bounded)
    asked = snapshot.step("uncounted", *near).where(f"part IN (FROM {parts})")
    _store(snapshot, near.sets, asked, limit)
    return totals(snapshot, promising)


def _candidates(snapshot: Snapshot, itemsets: Part) -> Candidates:
    return counting.candidates_of(itemsets, snapshot.scopes.scope_parts, snapshot.transaction.keep)


def _store(snapshot: Snapshot, sets: Step, asked: Step, limit: LookupLimit) -> None:
    """Store a count for each (set_id, part) that is asked."""
    transaction, keep = snapshot.transaction, snapshot.transaction.keep
    if not transaction.has_rows(asked := keep(asked)):
        return
    sets = keep(sets.where("set_id IN (SELECT set_id FROM ", asked, ")"))
    items = keep(snapshot.step("items", wanted=load("counting.is_in_sets", sets)))
    # Few lines have these items, so drop the rest before they are matched to baskets.
    context = snapshot.context.with_lines_where(load("stream_mining.is_among", items))
    lines = snapshot._replace(context=context).lines_of(asked)
    lines = step("search.numbered_lines", items, lines=lines)
    # In tables, DuckDB sees the steps' true sizes and hashes the smaller side of each join.
    basket_items = keep(counting.basket_items(lines))
    counts = counting.count(context, basket_items, sets, asked, limit, with_members=True, keep=keep)
    transaction.run(snapshot.step("new_counts", *counts, sets, asked=asked).sql)
