"""Every function, with the options that it takes."""

from collections.abc import Iterable
from typing import NamedTuple


class Function(NamedTuple):
    positional: tuple[str, ...]
    keywords: tuple[str, ...]


_LISTED = ("items", "separator")
_INPUT = ("basket", "item", *_LISTED, "utility", "label", "nulls", "excluding", "group_by")
THRESHOLDS = ("min_utility", "min_share", "top_k", "min_support")
_SEARCH = (
    *THRESHOLDS,
    *("min_length", "max_length", "containing", "min_lift", "min_bond", "min_all_confidence"),
    *("kind", "algorithm", "max_results", "timeout"),
)
OF_BUNDLES = ("min_adjusted_lift", "significance", "max_overlap", "customer", "min_customers")
_SLIDING = (*_INPUT, "ts", "slide", "width", *_SEARCH)
_WINDOWS = (*_SLIDING, *OF_BUNDLES, "levels", "measure")
_NOT_FOR_BUNDLES = ("min_lift", "min_bond", "min_all_confidence", "kind", "algorithm")


def _without(names: Iterable[str], *unwanted: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in unwanted)


_BUNDLES = (*_INPUT, *_without(_SEARCH, *_NOT_FOR_BUNDLES), *OF_BUNDLES, "levels")
FUNCTIONS = {
    "hui_bundles": Function(("source",), (*_BUNDLES, "measure")),
    "hui_contrast": Function(("source",), ("segment", *_BUNDLES)),
    "hui_mine": Function(("source",), (*_INPUT, *_SEARCH, "levels", "measure")),
    "hui_score": Function(("source", "itemsets"), (*_INPUT, "customer", "levels")),
    "hui_baskets": Function(("source", "itemset"), _without(_INPUT, "label")),
    "hui_rules": Function(
        ("source",), (*_INPUT, *_SEARCH, "antecedent", "consequent", "min_confidence", "customer")
    ),
    "hui_recommend": Function(
        ("source", "carts"),
        (
            *(*_INPUT, "top_k", "rank_by", "consequent", "min_support", "max_length"),
            *("min_confidence", "min_adjusted_lift", "max_p_value", "top_itemsets"),
            *("max_results", "timeout"),
        ),
    ),
    "hui_windows": Function(("source",), _WINDOWS),
    "hui_changes": Function(("source",), _WINDOWS),
    "hui_filter": Function(("source",), _SLIDING),
    "hui_candidates": Function(("source",), _SLIDING),
    "hui_create_stream": Function(("name", "source"), _WINDOWS),
    "hui_create_index": Function(("name", "source"), _without(_INPUT, "group_by")),
    "hui_mine_index": Function(
        ("name",), _without((*_INPUT, *_SEARCH, "measure"), *_LISTED, "group_by", "algorithm")
    ),
    "hui_refresh": Function(("name",), ("since", "rebuild")),
    "hui_drop": Function(("name",), ()),
    "hui_list": Function((), ()),
    "to_spmf": Function(("source",), _without(_INPUT, "group_by")),  # not in SQL
}
