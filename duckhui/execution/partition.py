"""Partitioning: cutting the items into ranges, and shuffling the baskets of each to a file."""

import contextlib
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import IO, NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.execution import batches
from duckhui.mining.baskets import Baskets
from duckhui.mining.helpers import Array

_MOST_OPEN_FILES = 200


class StoredBaskets(NamedTuple):
    scan: Callable[[], Iterator[Baskets]]  # all baskets, in batches
    ranks: Array  # by item number: rising with TWU, and -1 for a unpromising item
    supports: Array  # by item number
    basket_count: int


class Range(NamedTuple):
    """The trees of the items of rank [first, stop)."""

    first: int
    stop: int
    lines: int  # at most


def cut_ranges(stored: StoredBaskets, required: Array, whole: bool, capacity: int) -> list[Range]:
    """From the highest TWU down, as top-k likes it."""
    ranks, rank_count = stored.ranks, int(stored.ranks.max()) + 1
    volumes, own = np.zeros(rank_count, np.int64), np.empty(len(ranks) + 1, np.int32)
    for batch in stored.scan():
        batches.add_volumes(batch, ranks, whole, own, volumes)
    # No wanted itemset starts after a required item.
    edges = [int(ranks[required].min(initial=rank_count - 1)) + 1]
    before = np.append(0, np.cumsum(volumes))
    while edges[-1] > 0:
        fitting = int(np.searchsorted(before, before[edges[-1]] - capacity))
        edges.append(min(fitting, edges[-1] - 1))
    return [Range(low, high, int(before[high] - before[low])) for high, low in pairwise(edges)]


def shuffle(
    stored: StoredBaskets, ranges: list[Range], whole: bool, folder: str
) -> Iterator[tuple[Range, Iterator[Baskets]]]:
    """A scan for each range would take quadratic time. So one scan serves many ranges, together
    about as large as the data."""
    while ranges:
        totals = np.cumsum([each.lines for each in ranges[:_MOST_OPEN_FILES]])
        count = int(np.searchsorted(totals, 2 * stored.supports.sum())) + 1
        wave, ranges = ranges[:count], ranges[count:]
        yield from _shuffle_once(stored.scan(), wave, stored.ranks, whole, folder)


def _shuffle_once(
    scan: Iterable[Baskets], ranges: Sequence[Range], ranks: Array, whole: bool, folder: str
) -> Iterator[tuple[Range, Iterator[Baskets]]]:
    """Each range with its baskets: from its first item on or, if asked, `whole`."""
    range_of_rank = np.full(ranks.max() + 2, -1)  # The last is for rank -1.
    for index, each in enumerate(ranges):
        range_of_rank[each.first : each.stop] = index
    range_of_item = range_of_rank[ranks]
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(_spill_file(folder)) for _ in ranges]
        for batch in scan:
            for index, rows in batches.rows_by_range(batch, range_of_item):
                lowest_rank = 0 if whole else ranges[index].first
                pickle.dump(batches.select(batch, rows, ranks, lowest_rank), files[index], 5)
        for each, file in zip(ranges, files, strict=True):
            yield each, _read_back(file)
            file.close()


@contextlib.contextmanager
def _spill_file(duckdb_folder: str) -> Iterator[IO[bytes]]:
    # Or beside DuckDB's own spill folder, which it creates and removes as it likes.
    folders = (duckdb_folder, os.path.dirname(duckdb_folder) or ".")
    folder = next((each for each in folders if os.access(each, os.W_OK)), None)
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            yield file
    except OSError as error:
        raise LimitError(
            f"Cannot spill baskets to disk ({error.strerror}): free some space, "
            "set temp_directory or raise memory_limit."
        ) from None


def _read_back(file: IO[bytes]) -> Iterator[Baskets]:
    end = file.tell()
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)
