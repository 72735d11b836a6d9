"""The memory of a search: flat arrays that kernels fill and Python allocates.

Inside the search an item is its rank by rising TWU, and every basket is sorted by rank. A node is
an itemset (the *prefix*) with the *transactions* of the baskets that hold it: what follows its last
item there. The transactions of a single item are that item's COUI tree.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from duckhui.mining.helpers import Array, record

ITEM = record(
    number=np.uint32,  # as in Baskets
    support=np.uint32,
    required=np.bool_,
    # An itemset is not wanted while this item is in all its baskets and missing from it.
    closes=np.bool_,
)

# Entries [live, stop) can extend the prefix. Entries [first, live) were passed over and are kept
# only as witnesses that an itemset is not closed; other searches have none.
TRANSACTION = record(
    prefix_utility=np.int64,
    remaining=np.int64,  # the sum of the live entries that are positive
    first=np.uint32,
    live=np.uint32,
    stop=np.uint32,
    weight=np.uint32,  # baskets merged into this transaction
)

# A transaction while its node is expanded, with a code for its live items in place of the remaining.
ROW = record(
    prefix_utility=np.int64,
    code=np.uint64,
    **dict.fromkeys(("first", "live", "stop", "weight"), np.uint32),
)

# A child of a node, waiting for its turn.
BRANCH = record(
    bound=np.int64,  # no itemset in this branch earns more
    volume=np.int64,  # entries and transactions: the most room that expanding it can take
    item=np.int32,
    first=np.uint32,  # its transactions
    stop=np.uint32,
)
NO_ITEM = -1  # the branch of the empty itemset

# An expanded node. Its children are written above its three tops.
FRAME = record(
    next_branch=np.int64,
    branch_top=np.int64,
    entry_top=np.int64,
    transaction_top=np.int64,
    length=np.int64,  # of its prefix
)

# What a node knows about one item. Between nodes, all but `slot` rest at zero.
TALLY = record(bound=np.int64, remaining=np.int64, support=np.uint32, slot=np.uint32)

# A row that is being read from its end, with the remaining of what has been read.
CURSOR = record(remaining=np.int64, row=np.uint32, entry=np.uint32)
_CURSORS = 2048  # Their rows should fit the cache together.

# One item in one row. `remaining` is that of this item and the later ones. A missing item weighs 0.
CELL = record(units=np.int64, remaining=np.int64, weight=np.uint32)
GRID_ROWS, GRID_ITEMS = 8, 12

# A result: the first `shared` items of the one before it, then its own, up to `length`.
FOUND = record(utility=np.int64, support=np.uint32, shared=np.uint32, length=np.uint32)

# The registers of a paused search.
STATE = record(
    depth=np.int64,
    found=np.int64,
    logged_items=np.int64,
    logged_length=np.int64,  # items at the start of the prefix that the last result shares
    result_items=np.int64,  # summed length of the results
    room_needed=np.int64,
)


class ProjectedDatabase(NamedTuple):
    """Transactions and the entries they point to."""

    items: Array  # uint32
    units: Array  # int64
    transactions: Array  # TRANSACTION

    @classmethod
    def empty(cls, entries: int, transactions: int) -> "ProjectedDatabase":
        return cls(
            np.empty(entries, np.uint32),
            np.empty(entries, np.int64),
            np.empty(transactions, TRANSACTION),
        )


class Stack(NamedTuple):
    """The nodes from the root to the current one. It stands in for recursion."""

    database: ProjectedDatabase
    branches: Array  # BRANCH
    frames: Array  # FRAME
    prefix: Array  # uint32


class Scratch(NamedTuple):
    """Working space for the expansion of one node."""

    tallies: Array  # TALLY by item
    actions: Array  # uint64 by item: see `node.py`. Between nodes they rest at zero
    touched: Array  # uint32: the items whose tallies are not at rest
    rows: Array  # ROW: the node's baskets, merged
    table: Array  # uint32: a hash table of rows
    values: Array  # int64: for small sorts
    cursors: Array  # CURSOR

    @classmethod
    def empty(cls, item_count: int, rows: int) -> "Scratch":
        return cls(
            np.zeros(item_count, TALLY),
            np.zeros(item_count, np.uint64),
            np.empty(item_count + 1, np.uint32),
            np.empty(rows + 1, ROW),
            np.empty(4 * rows + 2, np.uint32),
            np.empty(item_count + 1, np.int64),
            np.empty(_CURSORS, CURSOR),
        )


class Grid(NamedTuple):
    """A small node with a column for each item, for `subsets.py`."""

    items: Array  # uint32 by column
    cells: Array  # CELL by column and row
    sums: Array  # CELL by number of items picked and row: the itemset so far

    @classmethod
    def empty(cls) -> "Grid":
        shape = (GRID_ITEMS + 1, GRID_ROWS)
        return cls(np.empty(GRID_ITEMS, np.uint32), np.empty(shape, CELL), np.empty(shape, CELL))


class Log(NamedTuple):
    """Results, each stored as its difference from the one before."""

    found: Array  # FOUND
    items: Array  # uint32


def exportable(length: int, dtype: DTypeLike) -> Array:
    """An empty array in Arrow's memory, which can leave a UDF without being copied."""
    return np.frombuffer(pa.allocate_buffer(length * np.dtype(dtype).itemsize), dtype)


def grown(array: Array, used: int, size: int) -> Array:
    """A new array of `size` that starts with the `used` first elements of this one."""
    larger = np.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger
