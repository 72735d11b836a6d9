"""Child process: time a Python library on an SPMF file. Each is imported only when it runs."""

import sys
import time
from pathlib import Path

from benchmarks.cases import Answer, fingerprint
from benchmarks.peers.run import hand_back


def time_rusket(source: Path, min_utility: int) -> tuple[float, Answer]:
    """From lists to a data frame. It reads no files, so loading is not held against it."""
    from rusket import HUPM

    baskets = [line.split(":") for line in source.read_text().splitlines()]
    items = [list(map(int, basket[0].split())) for basket in baskets]
    utilities = [list(map(float, basket[2].split())) for basket in baskets]
    start = time.perf_counter()
    found = HUPM(items, utilities, min_utility).mine()
    seconds = time.perf_counter() - start
    return seconds, fingerprint(
        zip(map(round, found["utility"]), map(len, found["itemset"]), strict=True)
    )


def time_pami(source: Path, min_utility: int) -> tuple[float, Answer]:
    """From the file to a dictionary."""
    from PAMI.highUtilityPattern.basic.EFIM import EFIM

    start = time.perf_counter()
    miner = EFIM(str(source), min_utility, sep=" ")
    miner.mine()
    seconds = time.perf_counter() - start
    return seconds, fingerprint(
        (int(utility), len(itemset.split())) for itemset, utility in miner.getPatterns().items()
    )


LIBRARIES = {"rusket": time_rusket, "PAMI": time_pami}

if __name__ == "__main__":
    library, source, min_utility = sys.argv[1:]
    hand_back(*LIBRARIES[library](Path(source), int(min_utility)))
