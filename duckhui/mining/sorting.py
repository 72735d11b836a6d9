"""Sorting inside kernels, where nothing may allocate."""

from duckhui.mining.helpers import Array, helper


@helper
def sort_values(values: Array, count: int) -> None:
    """Shell sort of the first `count` values, rising."""
    gap = count
    while gap > 1:
        gap = max(1, gap * 4 // 9)
        for index in range(gap, count):
            value = values[index]
            place = index
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value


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
