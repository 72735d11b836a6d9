"""Keeping every result of a search, as `top_k.TopKCollector` keeps the best."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from duckhui.mining.constraints import Constraints
from duckhui.mining.coui.state import NO_KTH_ITEMSET
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, ResultBlock, decode_into, starts_of
from duckhui.mining.pool import WorkerPool


class ResultCollector:
    """Blocks stay compact until the search has succeeded, so an explosion costs little."""

    def __init__(self, constraints: Constraints) -> None:
        self.threshold = (constraints, NO_KTH_ITEMSET)
        self.blocks: list[ResultBlock] = []
        self.size = self.item_count = 0

    def offer(self, block: ResultBlock) -> None:
        self.blocks.append(block)
        self.size += block.size
        self.item_count += block.item_count


def decode_all(
    collectors: Sequence[ResultCollector], codes: Array | None, pool: WorkerPool
) -> Itemsets:
    """All their itemsets, collector after collector. For `codes`, see `decode_into`."""
    blocks = [block for collector in collectors for block in collector.blocks]
    rows = starts_of(np.array([block.size for block in blocks], np.int64))
    places = starts_of(np.array([block.item_count for block in blocks], np.int64))
    itemsets = Itemsets.blank(rows[-1], places[-1], np.uint32 if codes is None else codes.dtype)
    pool.run(
        partial(decode_into, itemsets, block, codes, row, at)
        for block, row, at in zip(blocks, rows.tolist(), places.tolist(), strict=False)
    )
    return itemsets
