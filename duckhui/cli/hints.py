"""Sentences on what a result means, where its rows alone would leave the reader at a loss."""

import re
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

import duckhui
from duckhui.cli.flags import as_flags
from duckhui.engine.binders import DirectBinder
from duckhui.plan.overview import plan_overview
from duckhui.request import FUNCTIONS, make_request

# In fewer baskets, selling 1.5 times as often as chance is no sign of anything.
_TELLING_SUPPORT = 30
_ROWS_COMPARED = range(5, 21)
_CHARGE = re.compile(
    r"(?i)(.* )?(postage|shipping|delivery|carriage|freight|fees?|charges?|deposit)"
)


def why_no_bundles(con: DuckDBPyConnection, sales: str, options: dict[str, Any]) -> str:
    given = {name: options[name] for name in FUNCTIONS["hui_bundles"].keywords if name in options}
    request = make_request("hui_bundles", {"source": sales, **given})
    reading = (*FUNCTIONS["hui_baskets"].keywords, "levels")
    of_input = {name: given[name] for name in reading if name in given}
    pairs: dict[str, Any] = {
        "min_length": 2,
        "max_length": 2,
        "min_support": _TELLING_SUPPORT,
        "top_k": 1,
    }
    if not duckhui.mine(sales, con=con, **of_input, **pairs).fetchall():
        return (
            "No bundles: there are too few baskets to tell one from chance, as no two items are "
            f"together in {_TELLING_SUPPORT}. Use a longer period, or product types for --item."
        )
    narrowed = (
        given.keys() - {*FUNCTIONS["hui_score"].keywords, "top_k", "timeout"} or request.customer
    )
    return (
        f"No bundles: nothing {'that these flags allow ' * bool(narrowed)}clearly sells together "
        f"{request.least_adjusted_lift:g} times as often as chance."
    )


def why_no_contrast(con: DuckDBPyConnection, sales: str, options: dict[str, Any]) -> str:
    request = make_request("hui_contrast", {"source": sales, **options})
    segments = con.sql(plan_overview(request, DirectBinder(con)))
    [(count, largest)] = segments.aggregate("count(*), max(basket_count)").fetchall()
    if count < 2:
        return f"Nothing to compare: {request.segment} has {'one value' if count else 'no values'}."
    return (
        f"Nothing sets a segment apart by more than chance explains, among {count:,} segments of "
        f"up to {largest:,} baskets. Try fewer segments, or product types for --item"
        + (", or --min-length 1 for single items." if request.min_length != 1 else ".")
    )


def of_near_copies(best_first: DuckDBPyRelation, options: dict[str, Any]) -> str:
    """Empty, unless most rows have half of their items in a better row."""
    rows = best_first.project("itemset").limit(_ROWS_COMPARED[-1]).fetchall()
    itemsets = [set(map(repr, itemset)) for (itemset,) in rows]
    if len(itemsets) not in _ROWS_COMPARED or "containing" in options:
        return ""
    copies = sum(
        any(2 * len(itemset & better) >= len(itemset) for better in itemsets[:place])
        for place, itemset in enumerate(itemsets)
    )
    if set.intersection(*itemsets):
        finding = "all share one item"
    elif 2 * copies > len(itemsets):
        finding = "are mostly near-copies of each other"
    else:
        return ""
    return f"The best rows {finding}. For distinct ones that beat chance, run: duckhui bundles"


def of_charges(best_first: DuckDBPyRelation) -> str:
    """Empty, unless postage or the like is among the first rows. It sells with anything."""
    names = "labels" if "labels" in best_first.columns else "itemset"
    rows = best_first.project(f"{names}::VARCHAR[]").limit(_ROWS_COMPARED[-1]).fetchall()
    charges = dict.fromkeys(name for (own,) in rows for name in own if _CHARGE.fullmatch(name))
    if not charges:
        return ""
    return f"If these are charges and no products, add: {as_flags({'excluding': list(charges)})}"


def why_no_suggestions(con: DuckDBPyConnection, sales: str, options: dict[str, Any]) -> str:
    return (
        "No rule applies to any cart. The carts must name their items as the sales do. "
        "With few sales, loosen --min-support, --max-p-value and --min-adjusted-lift."
    )
