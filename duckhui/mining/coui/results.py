"""Keeping every result of a search, as `top_k.Podium` keeps the best."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.state import NO_RIVAL
from duckhui.mining.itemsets import Chapter, Itemsets, spell_into, starts_of
from duckhui.mining.jit import Array
from duckhui.mining.pool import WorkerPool


class Shelf:
    """Chapters stay compact until the search has succeeded, so an explosion costs little."""

    def __init__(self, constraints: Constraints) -> None:
        self.bar = (constraints, NO_RIVAL)
        self.chapters: list[Chapter] = []
        self.size = self.item_count = 0

    def offer(self, chapter: Chapter) -> None:
        self.chapters.append(chapter)
        self.size += chapter.size
        self.item_count += chapter.item_count


def spell_shelves(shelves: Sequence[Shelf], codes: Array | None, pool: WorkerPool) -> Itemsets:
    """All their itemsets, shelf after shelf. For `codes`, see `spell_into`."""
    chapters = [chapter for shelf in shelves for chapter in shelf.chapters]
    rows = starts_of(np.array([chapter.size for chapter in chapters], np.int64))
    places = starts_of(np.array([chapter.item_count for chapter in chapters], np.int64))
    itemsets = Itemsets.blank(rows[-1], places[-1], np.uint32 if codes is None else codes.dtype)
    pool.run(
        partial(spell_into, itemsets, chapter, codes, row, at)
        for chapter, row, at in zip(chapters, rows.tolist(), places.tolist(), strict=False)
    )
    return itemsets
