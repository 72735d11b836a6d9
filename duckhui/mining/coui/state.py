"""One thread's part of a search: its memory, and how that grows and splits."""

import numpy as np

from duckhui.mining.constraints import UNLIMITED
from duckhui.mining.coui import search
from duckhui.mining.coui.database import BRANCH, FRAME, ROOT, ProjectedDatabase, Stack
from duckhui.mining.coui.problem import Problem
from duckhui.mining.coui.subsets import has_many_ties
from duckhui.mining.coui.workspace import LISTING, OPTION, STATE, WEIGHED, Root, Scratch, Workspace
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import FOUND, Log, ResultBlock
from duckhui.mining.postings import Cover

_SHORTEST_LOG, _LONGEST_LOG = 128, 1 << 16  # results in one block
_LOG_REGISTERS = ("found", "logged_items", "logged_length", "result_items", "ties")
_FIRST_ROOM = 4096
_LARGEST_HEAP = 1 << 20  # A larger k is ranked between bursts only.


class SearchState:
    """Runs the search in bursts. Between bursts its owner reads, steers or splits it."""

    def __init__(self, problem: Problem, todo: Array, item_count: int, longest: int) -> None:
        """To search the scopes at the places `todo`. Memory that is never written costs nothing."""
        self.problem, self.sizes = problem, (item_count, longest)
        starts, scopes, top_k = (
            problem.baskets.starts,
            problem.scopes[todo],
            problem.constraints.top_k,
        )
        baskets = int((scopes["stop"] - scopes["first"]).max())
        lines = int((starts[scopes["stop"]] - starts[scopes["first"]]).max())
        self._log_size = max(_SHORTEST_LOG, min(lines * len(todo), _LONGEST_LOG))
        self.space = Workspace(
            np.zeros(1, STATE),
            todo,
            np.zeros(item_count, WEIGHED),
            np.zeros(item_count, np.int32),
            Root.empty(item_count, baskets, lines, problem.needs_postings),
            Stack(
                ProjectedDatabase.empty(_FIRST_ROOM, _FIRST_ROOM),
                np.empty(item_count + _FIRST_ROOM + 2, BRANCH),
                np.zeros(longest + 4, FRAME),
                np.zeros(item_count + 1, np.uint32),
                np.empty(item_count, np.int64),
            ),
            Scratch.empty(item_count, baskets, lines),
            Cover.empty(baskets * problem.needs_postings, longest),
            np.zeros(1, LISTING),
            np.empty(longest + 1, OPTION),
            np.empty(top_k if top_k <= _LARGEST_HEAP else 0, np.int64),
            np.empty(0, np.uint32),
            self._new_log(),
        )
        self.registers = self.space.state[0]
        self.registers["depth"], self.registers["stop_scope"] = -1, len(todo)

    @property
    def scope(self) -> int | None:
        """The one that is being searched."""
        return int(self.registers["scope"]) if self.registers["depth"] >= 0 else None

    @property
    def last_scope(self) -> int:
        """The only one that this state can share with others."""
        return int(self.registers["scope"])

    @property
    def has_many_ties(self) -> bool:
        return has_many_ties(self.registers["ties"], self.registers["heap_size"])

    @property
    def scopes_left(self) -> float:
        """The current one counts by its waiting trees."""
        left = float(self.registers["stop_scope"] - self.registers["next_scope"])
        if self.registers["depth"] < ROOT:
            return left + bool(self.registers["depth"] == 0)
        frame = self.space.stack.frames[ROOT]
        return left + int(frame["branch_top"] - frame["next_branch"]) / int(frame["branch_top"])

    def advance(self, work: int) -> int:
        """Run one burst, and say why it ended."""
        while (status := search.run_burst(self.problem, self.space, work)) == search.NEEDS_ROOM:
            needed = int(self.registers["room_needed"])
            self._adopt(
                self.space.stack, int(self.registers["depth"]), needed + min(needed, 1 << 22)
            )
        return status

    def set_kth(self, score: int, fraction: int, itemset: Array) -> None:
        self.registers["kth_score"], self.registers["kth_fraction"] = score, fraction
        self.registers["kth_length"] = len(itemset)
        self.space = self.space._replace(kth_itemset=itemset)

    def take_block(self) -> ResultBlock:
        """The results since the last call."""
        registers, log = self.registers, self.space.log
        block = ResultBlock(
            Log(log.found[: registers["found"]], log.items[: registers["logged_items"]]),
            int(registers["result_items"]),
        )
        for register in _LOG_REGISTERS:
            registers[register] = 0
        self._log_size = min(4 * self._log_size, _LONGEST_LOG)
        self.space = self.space._replace(log=self._new_log())
        return block

    def split(self) -> "SearchState | None":
        """Give half of what is waiting to a new state: scopes if there are any, or else branches."""
        first, stop = int(self.registers["next_scope"]), int(self.registers["stop_scope"])
        if first == stop:
            return self._split_branches()
        self.registers["stop_scope"] = middle = (first + stop) // 2
        return SearchState(self.problem, self.space.todo[middle:stop], *self.sizes)

    def _split_branches(self) -> "SearchState | None":
        """Every second one of the shallowest frame that has any. No scope follows, so the two can
        share the root."""
        stack = self.space.stack
        frames = stack.frames[: self.registers["depth"] + 1]
        for depth in np.flatnonzero(frames["branch_top"] > frames["next_branch"]).tolist():
            branches = stack.branches[frames[depth]["next_branch"] : frames[depth]["branch_top"]]
            is_waiting = branches["stop"] > branches["first"]
            waiting = np.flatnonzero(
                is_waiting & (branches["bound"] >= self.registers["min_score"])
            )
            if depth >= ROOT and len(waiting) > (depth == len(frames) - 1):
                break
        else:
            return None
        partner = SearchState(self.problem, self.space.state["scope"].copy(), *self.sizes)
        for name in STATE.names or ():
            if name not in _LOG_REGISTERS:
                partner.registers[name] = self.registers[name]
        partner.registers["depth"] = depth
        partner.space = partner.space._replace(
            root=self.space.root, heap=self.space.heap.copy(), kth_itemset=self.space.kth_itemset
        )
        # Neither of the two will see all the results of these frames.
        frames["best_utility"][: depth + 1] = UNLIMITED
        room = int(max(frames[depth]["entry_top"], frames[depth]["transaction_top"]))
        partner._adopt(stack, depth, room + _FIRST_ROOM)
        theirs = partner.space.stack
        theirs.frames["branch_top"][:depth] = theirs.frames["next_branch"][:depth]
        if ROOT < depth < len(frames) - 1:
            running = stack.branches[frames[depth]["next_branch"] - 1]
            theirs.ceilings[running["item"]] = running["bound"]
        # Each keeps the other's branches without their transactions, for the sake of their bounds.
        own = theirs.branches[frames[depth]["next_branch"] : frames[depth]["branch_top"]]
        for kept, given in ((branches, waiting[::2]), (own, waiting[1::2])):
            kept["stop"][given] = kept["first"][given]
        return partner

    def _adopt(self, stack: Stack, depth: int, room: int) -> None:
        """Take a copy of a stack's frames up to `depth`, in arrays of `room` elements."""
        frame = stack.frames[depth]
        database = ProjectedDatabase(
            _grown(stack.database.items, frame["entry_top"], room),
            _grown(stack.database.units, frame["entry_top"], room),
            _grown(stack.database.transactions, frame["transaction_top"], room),
        )
        # Below the root, every branch has an entry of its own.
        branches = _grown(stack.branches, frame["branch_top"], self.sizes[0] + room + 2)
        copies = (each.copy() for each in (stack.frames, stack.prefix, stack.ceilings))
        self.space = self.space._replace(stack=Stack(database, branches, *copies))

    def _new_log(self) -> Log:
        items = 8 * self._log_size + 2 * self.sizes[1]
        return Log(np.empty(self._log_size, FOUND), np.empty(items, np.uint32))


def _grown(array: Array, used: int, size: int) -> Array:
    """A new array of `size` that starts with the `used` first elements of this one."""
    larger = np.empty(size, array.dtype)
    larger[:used] = array[:used]
    return larger
