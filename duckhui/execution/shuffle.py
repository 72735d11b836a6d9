"""Dealing baskets to temporary files, one for each range of items."""

import contextlib
import os
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from duckhui.errors import LimitError
from duckhui.execution import partitions
from duckhui.mining.baskets import Baskets
from duckhui.mining.jit import Array


class Range(NamedTuple):
    """The trees of the items of rank [first, stop)."""

    first: int
    stop: int
    lines: int  # at most


def deal(
    batches: Iterable[Baskets], ranges: Sequence[Range], ranks: Array, whole: bool, folder: str
) -> Iterator[tuple[Range, Iterator[Baskets]]]:
    """Each range with its baskets: from its first item on or, if asked, `whole`."""
    range_of_rank = np.full(ranks.max() + 2, -1)  # The last is for rank -1.
    for index, each in enumerate(ranges):
        range_of_rank[each.first : each.stop] = index
    range_of_item = range_of_rank[ranks]
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(_spill_file(folder)) for _ in ranges]
        for batch in batches:
            for index, rows in partitions.rows_by_range(batch, range_of_item):
                lowest_rank = 0 if whole else ranges[index].first
                pickle.dump(partitions.select(batch, rows, ranks, lowest_rank), files[index], 5)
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
