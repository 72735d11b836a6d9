"""Everything that one thread of the search writes to."""

from typing import Any, NamedTuple

from duckhui.mining.coui.database import Grid, Log, Scratch, Stack
from duckhui.mining.coui.ranking import ItemStatistics
from duckhui.mining.helpers import Array, helper, unsigned
from duckhui.mining.objectives.interface import Itemset
from duckhui.mining.postings import Cover


class Workspace(NamedTuple):
    stack: Stack
    scratch: Scratch
    grid: Grid
    cover: Cover
    log: Log
    state: Array  # one STATE


@helper
def log_result(statistics: ItemStatistics, itemset: Itemset, log: Log, state: Any) -> None:
    found = log.found[unsigned(state.found)]
    found.utility, found.support = itemset.utility, itemset.support
    found.shared, found.length = state.logged_length, itemset.length
    top = state.logged_items
    for index in range(unsigned(state.logged_length), unsigned(itemset.length)):
        log.items[unsigned(top)] = statistics.items[itemset.items[index]].number
        top += 1
    state.found += 1
    state.logged_items, state.logged_length = top, itemset.length
    state.result_items += itemset.length
