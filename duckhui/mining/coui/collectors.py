"""Keeping the results of all scopes: every one of them, or the k best of each."""

from functools import partial

import numpy as np

from duckhui.mining.coui.scores import fractions_of, score_of, scores_of
from duckhui.mining.coui.state import SearchState
from duckhui.mining.coui.top_k import keep_best
from duckhui.mining.helpers import Array
from duckhui.mining.itemsets import Itemsets, ResultBlock, decode, decode_into, starts_of
from duckhui.mining.pool import WorkerPool

_PATIENCE = 500_000  # itemsets, besides a few k, before the beaten ones are sifted out


class ResultCollector:
    """Blocks stay compact until the search has succeeded, so an explosion costs little."""

    def __init__(self) -> None:
        self._blocks: list[ResultBlock] = []
        self.size = self.item_count = 0

    def offer(self, state: SearchState) -> None:
        self._blocks.append(block := state.take_block())
        self.size += block.size
        self.item_count += block.item_count

    def decode(self, codes: Array | None, pool: WorkerPool) -> Itemsets:
        """For `codes`, see `decode_into`."""
        blocks = self._blocks
        rows = starts_of(np.array([block.size for block in blocks], np.int64))
        places = starts_of(np.array([block.item_count for block in blocks], np.int64))
        itemsets = Itemsets.blank(rows[-1], places[-1], np.uint32 if codes is None else codes.dtype)
        pool.run(
            partial(decode_into, itemsets, block, codes, row, at)
            for block, row, at in zip(blocks, rows.tolist(), places.tolist(), strict=False)
        )
        return itemsets


def _scores(found: Array, measure: int) -> Array:
    scores: Array = score_of(measure, found["utility"], found["support"], found["length"])
    return scores


class _Running:
    """The results so far of a scope that outlasts a burst.

    Its threshold needs only scores, so most itemsets are beaten before they are decoded.
    """

    def __init__(self, scope: int, top_k: int, measure: int) -> None:
        self._scope, self._top_k, self._measure = scope, top_k, measure
        self._best = Itemsets.blank(0, 0)  # as of the last `settle`
        self._blocks: list[ResultBlock] = []
        self._scores = [np.empty(0, np.int64)]  # of the k best, and then of newer ones

    def add(self, block: ResultBlock, threshold: int) -> int:
        """Returns the threshold that the results now prove."""
        found = block.log.found
        self._blocks.append(block)
        self._scores.append(_scores(found, self._measure)[found["scope"] == self._scope])
        beaten = sum(map(len, self._scores)) - self._top_k
        if beaten * 8 >= self._top_k:  # A large k would be ranked too often.
            self._scores = [np.partition(np.concatenate(self._scores), beaten)[beaten:]]
            threshold = max(threshold, self._scores[0][0])
        if sum(each.size for each in self._blocks) > 8 * self._top_k + _PATIENCE:
            self.settle(threshold)
        return threshold

    def settle(self, threshold: int) -> Itemsets:
        parts = [self._best]
        for block in self._blocks:
            found = block.log.found
            is_wanted = (found["scope"] == self._scope) & (
                _scores(found, self._measure) >= threshold
            )
            parts += [decode(block, is_wanted)] if is_wanted.any() else []
        self._best, self._blocks = keep_best(Itemsets.join(parts), self._top_k, self._measure), []
        return self._best


class TopKCollector:
    """A thread raises its threshold from its own results. For a scope that outlasts a burst, this
    raises it from those of all threads, and names the itemset to beat on a tie."""

    def __init__(self, scopes: Array, top_k: int, measure: int) -> None:
        self._thresholds, self._top_k, self._measure = scopes["min_score"], top_k, measure
        self._finished: list[Itemsets] = []
        self._running: dict[int, _Running] = {}
        self.size = self.item_count = 0  # of the finished ones

    def offer(self, state: SearchState) -> None:
        scope, has_ties = state.scope, state.has_many_ties
        block = state.take_block()
        found = block.log.found
        is_finished = found["scope"] != (-1 if scope is None else scope)
        is_wanted = is_finished & (
            _scores(found, self._measure) >= self._thresholds[found["scope"]]
        )
        if is_wanted.any():
            best = keep_best(decode(block, is_wanted), self._top_k, self._measure)
            self._finished.append(best)
            self.item_count += len(best.items)
            # Another thread may yet beat those of a scope that it shares.
            self.size += int(np.count_nonzero(best.scopes != state.last_scope))
        if scope is None:
            return
        running = self._running.setdefault(scope, _Running(scope, self._top_k, self._measure))
        self._thresholds[scope] = running.add(block, self._thresholds[scope])
        if is_finished.any():  # Else it would keep the log of those scopes alive to the end.
            running.settle(self._thresholds[scope])
        if has_ties and (best := running.settle(self._thresholds[scope])).size == self._top_k:
            kth = best.take(np.array([best.size - 1]))
            score = scores_of(kth, self._measure)[0]
            self._thresholds[scope] = max(self._thresholds[scope], score)
            state.set_kth(
                score, fractions_of(self._measure, kth.utilities, kth.lengths)[0], kth.items
            )

    def best(self) -> Itemsets:
        """Of each scope, which also gets the threshold that they prove."""
        running = (each.settle(self._thresholds[scope]) for scope, each in self._running.items())
        self._finished = [Itemsets.join([*self._finished, *running])]
        best = keep_best(self._finished[0], self._top_k, self._measure)
        counts = np.bincount(best.scopes, minlength=len(self._thresholds))
        is_full = counts == self._top_k
        self._thresholds[is_full] = scores_of(best, self._measure)[np.cumsum(counts)[is_full] - 1]
        return best
