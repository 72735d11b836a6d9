"""Small consecutive numbers for a source's own integer keys."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.helpers import Array, scatter, unsigned
from duckhui.mining.jit import frozen, kernel


class Numbering(NamedTuple):
    """`keys[numbers]` is the input. The keys are distinct, in the order they first appear."""

    numbers: Array  # uint32
    keys: Array  # int64


def number_keys(keys: Array, likely_count: int = 1000) -> Numbering:
    numbers, distinct = np.empty(len(keys), np.uint32), np.empty(len(keys), np.int64)
    done, bits, count = 0, likely_count.bit_length() + 1, 0
    while done < len(keys):
        table = np.zeros(1 << bits, np.uint32)
        done, count = _number(frozen(keys), done, Numbering(numbers, distinct), count, table, bits)
        bits += 2
    return Numbering(numbers, distinct[:count])


@kernel
def _number(
    keys: Array, done: int, into: Numbering, count: int, table: Array, bits: int
) -> tuple[int, int]:
    """Go on from `done` until the table is half full. It holds each key's number plus one."""
    last_slot = len(table) - 1
    for number in range(count):
        slot = scatter(into.keys[number], bits)
        while table[slot] != 0:
            slot = unsigned((slot + 1) & last_slot)
        table[slot] = number + 1
    for index in range(done, len(keys)):
        key = keys[unsigned(index)]
        slot = scatter(key, bits)
        while table[slot] != 0 and into.keys[unsigned(table[slot] - 1)] != key:
            slot = unsigned((slot + 1) & last_slot)
        if table[slot] == 0:
            if 2 * count > last_slot:
                return index, count
            into.keys[count] = key
            count += 1
            table[slot] = count
        into.numbers[unsigned(index)] = table[slot] - 1
    return len(keys), count
