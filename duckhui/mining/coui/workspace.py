"""Everything that one thread of the search writes to. Kernels fill it, and Python allocates it."""

from typing import NamedTuple

import numpy as np

from duckhui.mining.coui.database import TRANSACTION, ProjectedDatabase, Stack
from duckhui.mining.helpers import Array, record
from duckhui.mining.itemsets import Log
from duckhui.mining.postings import Cover, Postings
from duckhui.mining.sorting import PAIR

# The registers of a paused search.
STATE = record(
    next_scope=np.int64,  # places in the list of scopes to search
    stop_scope=np.int64,
    depth=np.int64,  # -1 between two scopes
    room_needed=np.int64,
    # The current scope.
    scope=np.int64,
    min_score=np.int64,  # See `scores.py`. The next three follow it.
    min_fraction=np.int64,
    min_utility=np.int64,
    min_support=np.int64,
    basket_count=np.int64,
    item_count=np.int64,  # the promising ones
    longest=np.int64,  # items in its longest basket
    first_rank=np.int64,  # as in ItemRange, among its own items
    stop_rank=np.int64,
    easy_work=np.int64,  # what is left of the work that an easy scope of its size may take
    # Top-k.
    heap_size=np.int64,
    ties=np.int64,  # results in the log that only reach the threshold, since it last rose
    kth_score=np.int64,  # of the itemset to beat on a tie
    kth_fraction=np.int64,
    kth_length=np.int64,
    # The log.
    found=np.int64,
    logged_items=np.int64,
    logged_length=np.int64,  # items at the start of the prefix that the last result shares
    result_items=np.int64,  # summed length of the results
)

ITEM = record(
    ceiling=np.int64,  # as `Stack.ceilings`, for its COUI tree
    rarity=np.float64,  # baskets / support
    number=np.uint32,  # as in Baskets
    support=np.uint32,
    required=np.bool_,
    # An itemset is not wanted while this item is in all its baskets and missing from it.
    closes=np.bool_,
)
WEIGHED = record(twu=np.int64, support=np.uint32, loses=np.bool_, required=np.bool_)

# What a node knows about one item, before and after its transactions are merged. The two share
# their memory, and between nodes they rest at zero.
LOCAL = record(bound=np.int64, gains=np.int64, support=np.uint32, is_witness=np.uint32)
SUBTREE = record(bound=np.int64, volume=np.int64, rows=np.uint32, slot=np.uint32)

# The same, for a measure other than total utility: see `average_utility.py`. Sums are over the
# item's baskets, and leave losses out. `score` bounds its branch.
SUMS = record(with_item=np.int64, prefix=np.int64, gains=np.int64, cap=np.int64, score=np.int64)

# A node of a hierarchy: what it earns, the most that those below it earn, and whether an itemset
# holds it, or one at or below it.
FOREST = record(own=np.int64, below=np.int64, is_member=np.bool_, has_member=np.bool_)

# A transaction that is being read from its end, with the remaining utility of what has been read.
CURSOR = record(remaining_utility=np.int64, row=np.uint32, entry=np.uint32)
_CURSORS = 2048  # Their transactions should fit the cache together.

# An entry in the list of those with its item.
OCCURRENCE = record(units=np.int64, row=np.uint32, next=np.uint32)

# An item that the current node's itemset may take or leave, with the same baskets either way.
OPTION = record(
    units=np.int64,
    units_before=np.int64,  # of the options before it
    item=np.uint32,
    pick=np.uint32,  # at place p: the p-th option that is taken now
)
LISTING = record(
    is_running=np.bool_,
    is_reported=np.bool_,  # the itemset of the picks so far
    count=np.int64,
    gaining=np.int64,  # options that earn above zero
    picked=np.int64,
    next=np.int64,
    utility=np.int64,
    support=np.int64,
)


class Root(NamedTuple):
    """The current scope, ranked. Threads that split its trees share this."""

    items: Array  # ITEM by rank
    baskets: Array  # TRANSACTION: the root's own
    database: ProjectedDatabase  # their entries, and the transactions of the COUI trees
    postings: Postings

    @classmethod
    def empty(cls, item_count: int, baskets: int, lines: int, needs_postings: bool) -> "Root":
        return cls(
            np.empty(item_count, ITEM),
            np.empty(baskets, TRANSACTION),
            ProjectedDatabase.empty(lines + 1, lines),
            Postings(
                np.zeros(item_count * needs_postings + 1, np.int64),
                np.empty(lines * needs_postings, np.uint32),
            ),
        )


class Scratch(NamedTuple):
    """Working space for the expansion of one node."""

    local: Array  # LOCAL by item
    subtree: Array  # SUBTREE by item
    sums: Array  # SUMS by item
    actions: Array  # uint64 by item: see `actions.py`. Between nodes they rest at zero
    marks: Array  # bool by item, false at rest
    touched: Array  # uint32: the items whose sums are not at rest
    rows: Array  # TRANSACTION: the node's own, merged
    codes: Array  # uint64 by row
    table: Array  # uint32: a hash table of rows
    values: Array  # int64
    pairs: Array  # PAIR, two for each item
    cursors: Array  # CURSOR
    occurrences: Array  # OCCURRENCE
    forest: Array  # FOREST by item number, zero at rest

    @classmethod
    def empty(cls, item_count: int, rows: int, lines: int) -> "Scratch":
        local = np.zeros(item_count, LOCAL)
        return cls(
            local,
            local.view(SUBTREE),
            np.empty(item_count, SUMS),
            np.zeros(item_count, np.uint64),
            np.zeros(item_count, np.bool_),
            np.empty(item_count + 1, np.uint32),
            np.empty(rows + 1, TRANSACTION),
            np.empty(rows + 1, np.uint64),
            np.empty(4 * rows + 2, np.uint32),
            np.empty(item_count + 1, np.int64),
            np.empty(2 * item_count + 2, PAIR),
            np.empty(_CURSORS, CURSOR),
            np.empty(lines + 1, OCCURRENCE),
            np.zeros(item_count, FOREST),
        )


class Workspace(NamedTuple):
    state: Array  # one STATE
    todo: Array  # int64: the scopes to search
    weighed: Array  # WEIGHED by item number, zero at rest
    ranks: Array  # int32 by item number, zero at rest: the rank plus one
    root: Root
    stack: Stack
    scratch: Scratch
    cover: Cover
    listing: Array  # one LISTING
    options: Array  # OPTION
    heap: Array  # int64: the k highest scores so far, or empty if k is large
    kth_itemset: Array  # uint32 numbers
    log: Log
