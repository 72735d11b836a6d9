"""Lines, grouped into baskets."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.jit import Array, kernel


class Baskets(NamedTuple):
    """Basket b holds `items[starts[b]:starts[b + 1]]`, each once, worth the same slice of `units`.

    Items are numbered in the order of their values, so sorting the numbers sorts the values.
    """

    starts: Array  # int64
    items: Array  # uint32
    units: Array  # int64
    weights: Array  # uint32: how many identical baskets of the source this one stands for

    @property
    def size(self) -> int:
        return len(self.weights)

    def between(self, first: int, stop: int) -> "Baskets":
        """A view of consecutive baskets, such as one group or one window."""
        return self._replace(starts=self.starts[first : stop + 1], weights=self.weights[first:stop])


def group_lines(
    basket: Array, item: Array, units: Array, basket_count: int, item_count: int
) -> Baskets:
    """Gather lines in any order into baskets, adding up the repeated lines of an item."""
    baskets = Baskets(
        np.zeros(basket_count + 1, np.int64),
        np.empty(len(item), np.uint32),
        np.empty(len(item), np.int64),
        np.ones(basket_count, np.uint32),
    )
    _sort_by_basket(frozen(basket, np.uint32), frozen(item, np.uint32), frozen(units), baskets)
    _add_up_repeats(baskets, np.full(item_count, -1, np.int64))
    return baskets


def frozen(values: Array, dtype: type = np.int64) -> Array:
    """A read-only view. Arrow's arrays are read-only, and Numba compiles once for each kind."""
    view: Array = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _sort_by_basket(basket: Array, item: Array, units: Array, baskets: Baskets) -> None:
    starts = baskets.starts
    for line in range(len(basket)):
        starts[basket[line]] += 1
    for index in range(1, len(starts)):
        starts[index] += starts[index - 1]
    for line in range(len(basket) - 1, -1, -1):
        starts[basket[line]] -= 1
        place = starts[basket[line]]
        baskets.items[place] = item[line]
        baskets.units[place] = units[line]


@kernel
def _add_up_repeats(baskets: Baskets, last_place: Array) -> None:
    starts, items, units, _ = baskets
    written = 0
    for basket in range(len(starts) - 1):
        first, starts[basket] = starts[basket], written
        basket_start = written
        for line in range(first, starts[basket + 1]):
            item = items[line]
            if last_place[item] >= basket_start:
                units[last_place[item]] += units[line]
            else:
                last_place[item] = written
                items[written], units[written] = item, units[line]
                written += 1
    starts[-1] = written
