"""Itemsets as the rows of a UDF's answer."""

import numpy as np
import pyarrow as pa

from duckhui.engine import arrays
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets


def codes_of(dictionary: pa.Array) -> Array:
    """By item number, what the search writes for an item: its value, or its place if it is text."""
    if pa.types.is_integer(dictionary.type):
        values = arrays.to_numpy(dictionary)
        return np.concatenate([np.zeros(1, values.dtype), values])  # Numbers start at 1.
    return np.arange(-1, len(dictionary), dtype=np.int32)


def found_rows(itemsets: Itemsets, dictionary: pa.Array | None = None) -> pa.Array:
    items = arrays.to_arrow(itemsets.items)
    if dictionary is not None and not pa.types.is_integer(dictionary.type):
        # An empty dictionary array is a fatal error in DuckDB 1.4.
        items = (
            pa.DictionaryArray.from_arrays(items, dictionary, safe=False)
            if len(items)
            else dictionary.slice(0, 0)
        )
    return arrays.to_structs(
        scope=arrays.to_arrow(itemsets.scopes),
        items=arrays.to_lists(itemsets.starts, items),
        units=arrays.to_arrow(itemsets.utilities),
        support=arrays.to_arrow(itemsets.supports),
    )
