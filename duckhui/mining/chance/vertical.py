"""One scope's baskets by item and by size class, for counting any itemset in each class.

Items get local ids, so that a scope costs time by its own size and not by the catalogue's.
"""

from typing import Any, NamedTuple

import numpy as np

from duckhui.mining.baskets import Baskets
from duckhui.mining.helpers import Array, helper, record, signed, unsigned
from duckhui.mining.hierarchy import NO_PARENTS, mark_ancestors
from duckhui.mining.jit import count_ones, kernel
from duckhui.mining.postings import Postings, holds, place_of

FACTS = record(first=np.int64, stop=np.int64, item_count=np.int64, words=np.int64)
ITEM = record(number=np.int64, support=np.int64, bitmap=np.int64)  # its first word, or -1
SIZE_CLASS = record(
    baskets=np.int64,
    longest=np.int64,
    first_word=np.int64,  # Its baskets have the positions from 64 times this on.
    next_position=np.int64,
    spread=np.float64,  # the sum over all items of p (1 - p)
)
_SPARSEST = 4  # words of a bitmap, for each basket that holds its item


@helper
def size_class(size: int) -> int:
    """Twice the binary logarithm, rounded down: 1, 2, 3, 4 to 5, 6 to 7, 8 to 11 and so on."""
    square, bits = size * size, 0
    while square >> (bits + 1):
        bits += 1
    return bits


class Vertical(NamedTuple):
    facts: Array  # one FACTS
    local: Array  # int64 by item number: its local id plus one, or zero
    items: Array  # ITEM by local id
    classes: Array  # SIZE_CLASS
    supports: Array  # int64 by local id and class
    baskets: Array  # int64 by position, or -1
    nets: Array  # int64 by position: all that the basket earns
    postings: Postings  # of positions
    units: Array  # int64, beside the postings
    bitmaps: Array  # uint64
    places: Array  # uint32, beside the bitmaps: where in the postings a word's first bit is
    # With levels, by item number. An ancestor takes no room in a basket.
    parents: Array = NO_PARENTS
    is_ancestor: Array = mark_ancestors(NO_PARENTS)

    def under(self, parents: Array) -> "Vertical":
        return self._replace(parents=parents, is_ancestor=mark_ancestors(parents))

    @classmethod
    def empty(
        cls, baskets: Baskets, firsts: Array, stops: Array, item_count: int, longest: int = 0
    ) -> "Vertical":
        """With room for any of these scopes. Memory that is never written costs nothing."""
        lines = int((baskets.starts[stops] - baskets.starts[firsts]).max(initial=0))
        longest = longest or int(np.diff(baskets.starts).max(initial=1))
        size = int((stops - firsts).max(initial=0))
        return cls.with_room(item_count, min(item_count, lines), size, lines, longest)

    @classmethod
    def with_room(
        cls, item_count: int, items: int, baskets: int, lines: int, longest: int
    ) -> "Vertical":
        classes = size_class(longest) + 1
        return cls(
            np.zeros(1, FACTS),
            np.zeros(item_count, np.int64),
            np.empty(items, ITEM),
            np.zeros(classes, SIZE_CLASS),
            np.empty((items, classes), np.int64),
            np.empty(baskets + 64 * classes, np.int64),
            np.empty(baskets + 64 * classes, np.int64),
            Postings(np.empty(items + 1, np.int64), np.empty(lines, np.uint32)),
            np.empty(lines, np.int64),
            np.empty(_SPARSEST * lines, np.uint64),
            np.empty(_SPARSEST * lines, np.uint32),
        )


@helper
def load(vertical: Vertical, baskets: Baskets, first: int, stop: int) -> int:
    """Lay out the baskets [first, stop), unless they are there already. Returns the work."""
    facts, classes, items = vertical.facts[0], vertical.classes, vertical.items
    if facts.first == first and facts.stop == stop:
        return 0
    for item in range(facts.item_count):
        vertical.local[items[item].number] = 0
    for kind in range(len(classes)):
        classes[kind].baskets = classes[kind].longest = 0
    facts.first, facts.stop, facts.item_count, facts.words = first, stop, 0, 0
    _count(vertical, baskets, facts)
    for kind in range(len(classes)):
        own = classes[kind]
        own.first_word, own.next_position = facts.words, 64 * facts.words
        facts.words += (own.baskets + 63) >> 6
    for position in range(64 * facts.words):
        vertical.baskets[position] = -1
    for basket in range(first, stop):
        own = classes[size_class(_size(vertical, baskets, basket))]
        vertical.baskets[own.next_position] = basket
        own.next_position += 1
    _list_by_item(vertical, baskets, facts)
    return signed(baskets.starts[stop] - baskets.starts[first])


@helper
def _size(vertical: Vertical, baskets: Baskets, basket: int) -> int:
    first, stop = baskets.starts[basket], baskets.starts[basket + 1]
    size = stop - first
    for line in range(first, stop if len(vertical.parents) else first):
        size -= vertical.is_ancestor[baskets.items[line]]
    return signed(size)


@helper
def _count(vertical: Vertical, baskets: Baskets, facts: Any) -> None:
    for basket in range(facts.first, facts.stop):
        size = _size(vertical, baskets, basket)
        kind = size_class(size)
        vertical.classes[kind].baskets += 1
        vertical.classes[kind].longest = max(vertical.classes[kind].longest, size)
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            number = baskets.items[unsigned(line)]
            if vertical.local[number] == 0:
                new = vertical.items[facts.item_count]
                new.number, new.support = number, 0
                for each in range(len(vertical.classes)):
                    vertical.supports[facts.item_count, each] = 0
                facts.item_count += 1
                vertical.local[number] = facts.item_count
            item = unsigned(vertical.local[number] - 1)
            vertical.items[item].support += 1
            vertical.supports[item, kind] += 1
    for kind in range(len(vertical.classes)):
        own, variance = vertical.classes[kind], 0
        for item in range(facts.item_count):  # In integers, so that their order does not matter.
            support = vertical.supports[item, kind]
            if len(vertical.parents) == 0 or not vertical.is_ancestor[vertical.items[item].number]:
                variance += support * (own.baskets - support)
        own.spread = variance / max(own.baskets, 1) ** 2


@helper
def _list_by_item(vertical: Vertical, baskets: Baskets, facts: Any) -> None:
    starts, top, words = vertical.postings.starts, 0, 0
    for item in range(facts.item_count):
        own = vertical.items[item]
        top += own.support
        starts[item], own.bitmap = top, -1
        if own.support * _SPARSEST >= facts.words:
            own.bitmap = words
            words += facts.words
    starts[facts.item_count] = top
    for word in range(words):
        vertical.bitmaps[word] = 0
    for position in range(64 * facts.words - 1, -1, -1):
        basket = vertical.baskets[position]
        if basket < 0:
            continue
        net = 0
        for line in range(baskets.starts[basket], baskets.starts[basket + 1]):
            item = unsigned(vertical.local[baskets.items[unsigned(line)]] - 1)
            starts[item] -= 1
            vertical.postings.baskets[starts[item]] = position
            vertical.units[starts[item]] = baskets.units[unsigned(line)]
            if len(vertical.parents) == 0 or not vertical.is_ancestor[vertical.items[item].number]:
                net += baskets.units[unsigned(line)]
            if vertical.items[item].bitmap >= 0:
                word = vertical.items[item].bitmap + (position >> 6)
                vertical.bitmaps[word] |= _bit(position)
                vertical.places[word] = starts[item]
        vertical.nets[position] = net


@helper
def _bit(position: int) -> Any:
    return np.uint64(1) << np.uint64(position & 63)


@helper
def place_in(vertical: Vertical, item: int, bitmap: int, position: int) -> int:
    """Where the postings have this item of this basket."""
    if bitmap < 0:
        return unsigned(place_of(vertical.postings, item, position))
    word = np.uint64(bitmap + (position >> 6))
    before = vertical.bitmaps[word] & (_bit(position) - np.uint64(1))
    return unsigned(vertical.places[word] + count_ones(before))


@helper
def _rarest_of(vertical: Vertical, members: Array) -> int:
    """Of local ids, where -1 is an item that does not occur."""
    rarest = members[0]
    for index in range(len(members)):
        if members[index] < 0:
            return -1
        if vertical.items[members[index]].support < vertical.items[rarest].support:
            rarest = members[index]
    return signed(rarest)


@helper
def _holds_all(vertical: Vertical, members: Array, known: int, position: int) -> bool:
    """Does the basket at this position, which holds the member `known`, hold the others too?"""
    for index in range(len(members)):
        item = members[index]
        bitmap = vertical.items[item].bitmap
        if bitmap >= 0:
            if not vertical.bitmaps[bitmap + (position >> 6)] & _bit(position):
                return False
        elif item != known and not holds(vertical.postings, item, position):
            return False
    return True


@helper
def _shared_bits(vertical: Vertical, members: Array, word: int) -> Any:
    bits = vertical.bitmaps[vertical.items[members[0]].bitmap + word]
    for index in range(1, len(members)):
        bits &= vertical.bitmaps[vertical.items[members[index]].bitmap + word]
    return bits


@helper
def add_by_class(vertical: Vertical, members: Array, counts: Array) -> int:
    """Add the baskets of each class that hold all these local ids. Returns their sum."""
    classes, rarest, total = vertical.classes, _rarest_of(vertical, members), 0
    place = vertical.postings.starts[max(rarest, 0)]
    for kind in range(len(classes) if rarest >= 0 else 0):
        own = vertical.supports[rarest, kind]
        count = own * (len(members) == 1)
        if len(members) > 1 and own > 0 and vertical.items[rarest].bitmap >= 0:
            first = classes[kind].first_word
            for word in range(first, first + ((classes[kind].baskets + 63) >> 6)):
                count += count_ones(_shared_bits(vertical, members, word))
        elif len(members) > 1:
            for at in range(place, place + own):
                count += _holds_all(
                    vertical, members, rarest, signed(vertical.postings.baskets[at])
                )
        counts[kind] += count
        total += count
        place += own
    return total


@helper
def list_matches(vertical: Vertical, members: Array, matches: Array) -> int:
    """The positions of the baskets that hold all these local ids. Returns their number."""
    postings, rarest, count = vertical.postings, _rarest_of(vertical, members), 0
    if rarest >= 0 and vertical.items[rarest].bitmap >= 0:
        for word in range(vertical.facts[0].words):
            bits = _shared_bits(vertical, members, word)
            while bits:
                lower = bits - np.uint64(1)
                matches[unsigned(count)] = 64 * word + count_ones(lower & ~bits)
                count += 1
                bits &= lower
    elif rarest >= 0:
        for place in range(postings.starts[rarest], postings.starts[rarest + 1]):
            matches[count] = postings.baskets[place]
            count += _holds_all(vertical, members, rarest, matches[count])
    return count


@helper
def count_holding_any(vertical: Vertical, members: Array, words: Array) -> int:
    postings, size, count = vertical.postings, vertical.facts[0].words, 0
    for word in range(size):
        words[word] = 0
    for index in range(len(members)):
        item = members[index]
        if item >= 0 and vertical.items[item].bitmap >= 0:
            own = vertical.bitmaps[vertical.items[item].bitmap :]
            for word in range(size):
                words[word] |= own[word]
        elif item >= 0:
            for place in range(postings.starts[item], postings.starts[item + 1]):
                words[postings.baskets[place] >> 6] |= _bit(postings.baskets[place])
    for word in range(size):
        count += count_ones(words[word])
    return count


@kernel
def summarise(vertical: Vertical, baskets: Baskets) -> None:
    """Add these baskets to the items, classes and supports, without laying them out."""
    facts = vertical.facts[0]
    facts.first, facts.stop = 0, len(baskets.weights)
    _count(vertical, baskets, facts)
