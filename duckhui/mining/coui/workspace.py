"""Everything that one thread of the search writes to."""

from typing import Any, NamedTuple

from duckhui.mining.coui.criteria import Itemset
from duckhui.mining.coui.database import Grid, Log, Scratch, Stack
from duckhui.mining.coui.ranking import Census
from duckhui.mining.jit import Array, helper, unsigned
from duckhui.mining.postings import Cover


class Workspace(NamedTuple):
    stack: Stack
    scratch: Scratch
    grid: Grid
    cover: Cover
    log: Log
    state: Array  # one STATE


@helper
def log_result(census: Census, itemset: Itemset, log: Log, state: Any) -> None:
    found = log.found[unsigned(state.found)]
    found.utility, found.support = itemset.utility, itemset.support
    found.shared, found.length = state.logged_length, itemset.length
    top = state.logged_items
    for index in range(unsigned(state.logged_length), unsigned(itemset.length)):
        log.items[unsigned(top)] = census.items[itemset.path[index]].number
        top += 1
    state.found += 1
    state.logged_items, state.logged_length = top, itemset.length
    state.result_items += itemset.length
