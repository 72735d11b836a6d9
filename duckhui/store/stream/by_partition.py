"""Mining a window from its partitions, so that a slide searches only the new one.

Each partition is searched once, at a local threshold under its share of the window's. If a window's
local thresholds add up to less than its own, each of its results is a locally high-utility itemset
of some partition. Those that may reach the threshold are then counted exactly.

With top_k, the threshold is a guess from the last window. It stands if k itemsets reach it.
"""

from dataclasses import replace
from fractions import Fraction

from duckhui.mining.constraints import constraints_of
from duckhui.mining.objectives import Shortcut, blocker
from duckhui.plan import counting
from duckhui.plan.input.units import BEYOND_ANY_TOTAL
from duckhui.plan.search import answer, call
from duckhui.plan.steps import Part, Step, sql
from duckhui.runtime.budget import DEFAULT_MAX_RESULTS
from duckhui.store.stream import counts
from duckhui.store.stream.search import Snapshot, items_to_search, own_results

# These choose between two exact ways. No result depends on them.
LOWERED = 0.7  # a local threshold, of the partition's share of the window's
LEAST_BASKETS = 2  # a local threshold, at least, in the partition's largest transaction utilities
FEWEST_PARTS = 3
MOST_LOCAL_ITEMSETS = 100_000  # for each partition
MOST_WORK = 4  # lines to count, for each line of a result and each basket
GUESS = 0.9  # the threshold of top_k, of the last window's k-th utility
_MOST_UNSEEN = 0.8  # the sum of the local thresholds, of the window's

_ALL = 2**62
_LOOKUP_LIMIT = counting.MEASURING._replace(lookups=MOST_WORK * counting.MEASURING.lookups)


def mine(snapshot: Snapshot) -> tuple[Step, str] | None:
    """The scopes that could be mined this way, and a table of their results."""
    transaction, context, top_k = (
        snapshot.transaction,
        snapshot.context,
        snapshot.context.request.top_k,
    )
    request = replace(context.request, top_k=None)
    constraints = constraints_of(context.request)._replace(top_k=0)
    if request.algorithm != "auto" or blocker(constraints, Shortcut.BY_PARTITION):
        return None
    if not top_k:
        return _mine(snapshot, _ALL) if request.min_utility or request.min_share else None
    slots: dict[str, Part] = {"units": context.units.encode(), "each_group": context.each_group}
    guessed = snapshot.step("guessed_scopes", guess=GUESS, top_k=top_k, **slots)
    snapshot = snapshot.of_scopes(guessed)._replace(context=replace(context, request=request))
    if not transaction.has_rows(snapshot.scopes.scopes) or not (mined := _mine(snapshot, top_k)):
        return None
    best = transaction.table(snapshot.step("best", results=mined[1], top_k=top_k).sql)
    return transaction.keep(Step("mined", sql(f"SELECT DISTINCT scope FROM {best}"))), best


def _mine(snapshot: Snapshot, top_k: int) -> tuple[Step, str] | None:
    """Every itemset that reaches its scope's threshold. Only the best `top_k` are worth work."""
    transaction, keep, step = snapshot.transaction, snapshot.transaction.keep, snapshot.step
    limits = {"least_baskets": LEAST_BASKETS, "beyond": BEYOND_ANY_TOTAL}
    local = keep(step("local_thresholds", lowered=LOWERED, **limits))
    limits_of_scopes = {"most_unseen": _MOST_UNSEEN, "fewest_parts": FEWEST_PARTS}
    bounded = keep(step("bounded_scopes", local, **limits_of_scopes))
    if not transaction.has_rows(bounded) or not _search(
        snapshot, step("unsearched", local, bounded)
    ):
        return None
    bounds = keep(step("local_bounds", local, bounded, near=counts.NEAR, top_k=top_k))
    scopes = keep(step("countable_scopes", bounded, bounds, most_work=MOST_WORK))
    bounds = keep(bounds.where("scope IN (FROM ", scopes, ")"))
    totals = counts.promising_totals(snapshot, bounds, _LOOKUP_LIMIT)
    return scopes, transaction.table(step("counted_results", totals).sql)


def _search(snapshot: Snapshot, partitions: Step) -> bool:
    """Store the locally high-utility itemsets of these partitions, unless they are too many."""
    snapshot = snapshot.of_scopes(partitions)
    transaction, context, new = snapshot.transaction, snapshot.context, snapshot.scopes.scopes
    count = transaction.value("SELECT count(*) FROM ", new)
    if not count:
        return True
    most = min(MOST_LOCAL_ITEMSETS * count, DEFAULT_MAX_RESULTS)
    # The scopes hold the thresholds. A request only has to name one.
    request = replace(context.request, min_utility=Fraction(1), min_support=None, max_results=most)
    context = replace(context, request=request)
    items = items_to_search(snapshot._replace(context=context), new)
    searched = transaction.keep(call(context, new, items))
    succeeded: bool = transaction.value("SELECT answer.error IS NULL FROM ", searched)
    # After a failure, a threshold beyond reach keeps later refreshes from trying again.
    threshold = "min_units" if succeeded else BEYOND_ANY_TOTAL
    transaction.run(f"INSERT INTO {context.schema}._floors SELECT digest, {threshold} FROM ", new)
    if succeeded:
        found = own_results(snapshot, items, answer("found", searched))
        insert = f"INSERT INTO {context.schema}._leaders SELECT digest, items, units, support"
        transaction.run(f"{insert} FROM {found} JOIN ", new, " USING (scope)")
    return succeeded
