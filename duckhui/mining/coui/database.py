"""Projected databases, and the stack of nodes that holds them.

Inside the search an item is its rank by rising TWU. A node is an itemset (the *prefix*) with the
*projected transactions* of the baskets that hold it: what follows its last item there. All of a
node's transactions have their items in one order. Those of a single item are its COUI tree.
"""

from typing import NamedTuple

import numpy as np

from duckhui.mining.helpers import Array, record

# Entries [live, stop) can extend the prefix. Entries [first, live) were passed over. They matter
# only as *witnesses*: an item that all of a node's baskets hold can show that it has no result.
TRANSACTION = record(
    prefix_utility=np.int64,
    remaining_utility=np.int64,  # the sum of the live entries that are positive
    first=np.uint32,
    live=np.uint32,
    stop=np.uint32,
    weight=np.uint32,  # baskets merged into this one
)

# A child of a node, waiting for its turn. Without transactions, it only hands on its bound.
BRANCH = record(
    bound=np.int64,  # no wanted itemset in this branch has a higher score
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
    best_utility=np.int64,  # of the results in it and below it so far
    is_in_order=np.bool_,  # Its branches are taken in the order of its transactions' entries.
    is_by_rank=np.bool_,  # That order is still the order of ranks.
)
# Frame 0 has the one branch of the empty itemset, and frame 1 has a branch for each COUI tree.
ROOT = 1


class ProjectedDatabase(NamedTuple):
    """Transactions and the entries that they point to."""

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

    database: ProjectedDatabase  # of the nodes below the root
    branches: Array  # BRANCH
    frames: Array  # FRAME
    prefix: Array  # uint32
    # int64 by item, for those passed over on the way here: what its branch can earn at most.
    ceilings: Array
