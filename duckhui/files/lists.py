"""Python's lists as Arrow tables, each with a select list that gives the types Arrow lacks."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from duckhui.errors import OptionError

_RECORDS = "If each is one line of a basket, make a frame of them first."


def of_itemsets(itemsets: Sequence[Iterable[Any]]) -> tuple[pa.Table, str]:
    lists, type_ = _item_lists("The members of itemsets", itemsets)
    return pa.table({"itemset": lists}), f"itemset{type_} AS itemset"


def of_baskets(baskets: Sequence[Any], what: str = "the source") -> tuple[pa.Table, str]:
    """Each basket is a list of items, which earn 1 each, or a dict from item to amount."""
    for basket in baskets:
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
            raise OptionError(
                f"A list as {what} holds baskets, each a list of items or a dict from item to "
                f"amount, but it has {str(basket)[:80]!r}."
            )
    priced = [isinstance(basket, Mapping) for basket in baskets]
    if any(priced) and not all(priced):
        raise OptionError(f"Some baskets of {what} are dicts and some are not: use one kind.")
    if any(priced) and all({"basket", "item"} <= set(basket) for basket in baskets):
        raise OptionError(f"A dict in {what} goes from item to amount. {_RECORDS}")
    items, type_ = _item_lists(f"The items of {what}", baskets)
    columns = {"basket": pa.array(range(1, len(baskets) + 1), pa.int64()), "items": items}
    utility = "1"
    if any(priced):
        try:
            columns["amounts"] = pa.array([list(basket.values()) for basket in baskets])
        except pa.ArrowException as error:
            raise OptionError(f"Amounts must be numbers of one type: {error}. {_RECORDS}") from None
        utility = "unnest(amounts)"
    return pa.table(columns), f"basket, unnest(items{type_}) AS item, {utility} AS utility"


def _item_lists(what: str, collections: Iterable[Iterable[Any]]) -> tuple[pa.Array, str]:
    """The lists, and the cast that they need."""
    lists = [list(each) for each in collections]
    members = [member for own in lists for member in own]
    integers = [member for member in members if isinstance(member, int)]
    type_ = None
    if any(isinstance(member, uuid.UUID) for member in members):
        type_ = "UUID"
    elif not -(2**63) <= min(integers, default=0) <= max(integers, default=0) < 2**63:
        type_ = "HUGEINT" if max(integers) < 2**127 else "UHUGEINT"
    if type_:
        lists = [[None if member is None else str(member) for member in own] for own in lists]
    try:
        return pa.array(
            lists, None if members else pa.list_(pa.int32())
        ), f"::{type_}[]" if type_ else ""
    except pa.ArrowException as error:
        raise OptionError(f"{what} must all be of one type: {error}.") from None
