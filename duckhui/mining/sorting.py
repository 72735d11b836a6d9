"""Sorting inside kernels, where nothing may allocate."""

import numpy as np

from duckhui.mining.helpers import Array, helper, record, unsigned

PAIR = record(key=np.int64, value=np.int64)
_LONGEST_COUNTED = 2000  # items in a basket. Beyond that, a comparison sort is faster.


@helper
def sort_pairs(pairs: Array, count: int) -> None:
    """Shell sort of the first `count`, rising by key and then by value."""
    gap = count
    while gap > 1:
        gap = max(1, gap * 4 // 9)
        for index in range(gap, count):
            key, value = pairs[unsigned(index)].key, pairs[unsigned(index)].value
            place = index
            while place >= gap:
                before, here = pairs[unsigned(place - gap)], pairs[unsigned(place)]
                if before.key < key or (before.key == key and before.value <= value):
                    break
                here.key, here.value = before.key, before.value
                place -= gap
            pairs[unsigned(place)].key, pairs[unsigned(place)].value = key, value


@helper
def push_to_heap(heap: Array, size: int, value: int) -> int:
    """Offer a value to a heap of the largest so far, whose least is first. Returns its new size."""
    if size < len(heap):
        place = size
        while place > 0 and heap[(place - 1) >> 1] > value:
            heap[place] = heap[(place - 1) >> 1]
            place = (place - 1) >> 1
        heap[place] = value
        return size + 1
    place = 0
    while value > heap[place] and 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1] < heap[child]
        heap[place] = min(heap[child], value)
        place = child
    heap[place] = max(heap[place], value)
    return size


@helper
def keep_largest(largest: Array, count: int, capacity: int, value: int) -> tuple[int, int]:
    """Offer a value to a falling list of the `capacity` largest positive values so far.

    Returns the list's new length and how much its sum grew.
    """
    if value <= 0 or capacity <= 0:
        return count, 0
    evicted = 0
    if count == capacity:
        evicted = largest[count - 1]
        if value <= evicted:
            return count, 0
        count -= 1
    place = count
    while place > 0 and largest[place - 1] < value:
        largest[place] = largest[place - 1]
        place -= 1
    largest[place] = value
    return count + 1, value - evicted


@helper
def place_in_order(
    unsorted: tuple[Array, Array, Array], length: int, items: Array, units: Array, top: int
) -> None:
    """Write distinct ranks and their values from `top` on, rising. The third array is scratch."""
    ranks, values, pairs = unsorted
    if length > _LONGEST_COUNTED:
        for index in range(length):
            pairs[index].key, pairs[index].value = ranks[index], values[index]
        sort_pairs(pairs, length)
        for index in range(length):
            items[top + index], units[top + index] = pairs[index].key, pairs[index].value
        return
    # Counting the smaller ranks has no branch to mispredict, and runs in vector registers.
    for index in range(length):
        rank = ranks[index]
        smaller = 0
        for other in range(length):
            smaller += ranks[other] < rank
        items[unsigned(top + smaller)], units[unsigned(top + smaller)] = rank, values[index]
