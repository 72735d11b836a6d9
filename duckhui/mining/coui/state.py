"""One thread's walk through a part of the trees: its memory, and how that grows and splits."""

import numpy as np

from duckhui.mining.constraints import UNLIMITED, Constraints
from duckhui.mining.coui import search
from duckhui.mining.coui.database import (
    BRANCH,
    FOUND,
    FRAME,
    NO_ITEM,
    STATE,
    TRANSACTION,
    Grid,
    Log,
    ProjectedDatabase,
    Scratch,
    Stack,
    grown,
)
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.coui.workspace import Workspace
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import ResultBlock
from duckhui.mining.postings import Cover

NO_KTH_ITEMSET = np.empty(0, np.uint32)
_SHORTEST_LOG, _LONGEST_LOG = 128, 1 << 16  # results in one block
_FIRST_ROOM = 4096


class SearchState:
    """Runs the search in bursts. Between bursts its owner reads, steers or splits it."""

    def __init__(
        self,
        statistics: ItemStatistics,
        root: ProjectedDatabase,
        constraints: Constraints,
        rows: int,
    ) -> None:
        """`rows` is the most transactions that any branch in `root` has."""
        self.statistics, self.root, self._rows = statistics, root, rows
        item_count, longest = len(statistics.items), statistics.longest
        # Top-k raises its threshold between blocks, so those stay short.
        expected = constraints.top_k // 4 if constraints.top_k else len(root.items)
        self._log_size = max(_SHORTEST_LOG, min(expected, _LONGEST_LOG))
        self._log_grows = constraints.top_k == 0
        self.space = Workspace(
            Stack(
                ProjectedDatabase.empty(_FIRST_ROOM, _FIRST_ROOM),
                np.empty(item_count + _FIRST_ROOM, BRANCH),
                np.zeros(longest + 3, FRAME),
                np.zeros(longest + 1, np.uint32),
            ),
            Scratch.empty(item_count, rows),
            Grid.empty(),
            Cover.empty(statistics.basket_count if constraints.min_bond > 0 else 0, longest),
            self._new_log(),
            np.zeros(1, STATE),
        )
        self.registers = self.space.state[0]

    @classmethod
    def expand_root(
        cls, statistics: ItemStatistics, baskets: ProjectedDatabase, constraints: Constraints
    ) -> "SearchState":
        """Expand the empty itemset. Its children are the COUI trees, one for each item."""
        entries, rows = len(baskets.items), len(baskets.transactions)
        trees = baskets._replace(transactions=np.empty(entries, TRANSACTION))
        state = cls(statistics, trees, constraints, rows)
        stack = state.space.stack
        stack.branches[0] = (UNLIMITED, entries, NO_ITEM, 0, rows)
        stack.frames[0]["branch_top"] = 1
        # The baskets are merged where they lie, since no entry moves further on.
        in_place = state.space._replace(stack=stack._replace(database=trees))
        search.run_burst(statistics, baskets, constraints, NO_KTH_ITEMSET, in_place, 1)
        if not state.finished:
            state._order_trees(constraints)
        return state

    def _order_trees(self, constraints: Constraints) -> None:
        """Turn frame 1 into frame 0."""
        stack = self.space.stack
        frame = stack.frames[1]
        trees = stack.branches[frame["next_branch"] : frame["branch_top"]]
        # Top-k starts with the commonest items, whose trees earn the most. With a bond they have
        # the lowest ranks, and else the highest.
        backwards = constraints.top_k and not constraints.min_bond
        trees = trees[np.argsort(-trees["item"] if backwards else trees["item"])]
        stack.branches[: len(trees)] = trees
        stack.frames[0] = (0, len(trees), 0, 0, frame["length"])
        self.registers["depth"] = 0

    @property
    def finished(self) -> bool:
        return bool(self.registers["depth"] < 0)

    @property
    def trees_left(self) -> int:
        frame = self.space.stack.frames[0]
        return int(frame["branch_top"] - frame["next_branch"])

    def advance(self, constraints: Constraints, kth_itemset: Array, work: int) -> int:
        """Run one burst, and say why it ended."""
        while True:
            status = search.run_burst(
                self.statistics, self.root, constraints, kth_itemset, self.space, work
            )
            if status != search.NEEDS_ROOM:
                return status
            needed = int(self.registers["room_needed"])
            self._adopt(
                self.space.stack, int(self.registers["depth"]), needed + min(needed, 1 << 22)
            )

    def take_block(self) -> ResultBlock:
        """The results since the last call."""
        state, log = self.registers, self.space.log
        block = ResultBlock(
            Log(log.found[: state["found"]], log.items[: state["logged_items"]]),
            int(state["result_items"]),
        )
        for register in ("found", "logged_items", "logged_length", "result_items"):
            state[register] = 0
        if self._log_grows:
            self._log_size = min(4 * self._log_size, _LONGEST_LOG)
        self.space = self.space._replace(log=self._new_log())
        return block

    def split(self, constraints: Constraints) -> "SearchState | None":
        """Give every second waiting branch of the shallowest frame with any to a new state."""
        stack = self.space.stack
        frames = stack.frames[: self.registers["depth"] + 1]
        waiting = frames["branch_top"] - frames["next_branch"]
        if waiting.sum() < 2:
            return None
        depth = int(np.flatnonzero(waiting)[0])
        partner = SearchState(self.statistics, self.root, constraints, self._rows)
        room = int(max(frames[depth]["entry_top"], frames[depth]["transaction_top"]))
        partner._adopt(stack, depth, room + _FIRST_ROOM)
        partner.registers["depth"] = depth
        first, top = frames[depth]["next_branch"], frames[depth]["branch_top"]
        branches = stack.branches[first:top].copy()
        for owner, share in ((partner, branches[::2]), (self, branches[1::2])):
            owner.space.stack.branches[top - len(share) : top] = share
            owner.space.stack.frames[depth]["next_branch"] = top - len(share)
        return partner

    def _adopt(self, stack: Stack, depth: int, room: int) -> None:
        """Take a copy of a stack's frames up to `depth`, in arrays of `room` elements."""
        frame = stack.frames[depth]
        database = ProjectedDatabase(
            grown(stack.database.items, frame["entry_top"], room),
            grown(stack.database.units, frame["entry_top"], room),
            grown(stack.database.transactions, frame["transaction_top"], room),
        )
        # Above the root, every branch has a transaction of its own.
        branches = grown(stack.branches, frame["branch_top"], len(self.statistics.items) + room + 1)
        copy = Stack(database, branches, stack.frames.copy(), stack.prefix.copy())
        self.space = self.space._replace(stack=copy)

    def _new_log(self) -> Log:
        items = 8 * self._log_size + 2 * self.statistics.longest
        return Log(np.empty(self._log_size, FOUND), np.empty(items, np.uint32))
