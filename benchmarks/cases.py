"""The calls in the data folder's `cases.csv`, with their independently computed answers."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Answer(NamedTuple):
    """A fingerprint of a result."""

    itemsets: int
    utility_sum: int
    length_sum: int | None  # Unknown for top-k, where miners may break a tie differently.


class Case(NamedTuple):
    file: Path
    function: str
    arguments: str
    expected: Answer

    @property
    def name(self) -> str:
        return self.file.stem

    @property
    def options(self) -> dict[str, str]:
        """The SQL text of each argument, by name."""
        return dict(re.findall(r"(\w+) := (.+?)(?=, \w+ := |$)", self.arguments))

    @property
    def query(self) -> str:
        source = str(self.file).replace("'", "''")
        return f"FROM {self.function}('{source}', {self.arguments})"


def data_folder() -> Path:
    folder = os.environ.get("DUCKHUI_DATA")
    if not folder or not Path(folder, "cases.csv").is_file():
        raise SystemExit("Set DUCKHUI_DATA to the folder that holds cases.csv.")
    return Path(folder).resolve()


def load_cases() -> list[Case]:
    """The cases under `bench/`, whose files have `basket`, `item` and an integer `utility`."""
    folder = data_folder()
    with (folder / "cases.csv").open(newline="", encoding="utf-8") as lines:
        return [
            Case(folder / row["file"], row["function"], row["arguments"], _expected(row))
            for row in csv.DictReader(lines)
            if row["file"].startswith("bench/")
        ]


def fingerprint(itemsets: Iterable[tuple[int, int]]) -> Answer:
    """Sum up a result given as (utility, length) pairs."""
    count = utility_sum = length_sum = 0
    for utility, length in itemsets:
        count += 1
        utility_sum += utility
        length_sum += length
    return Answer(count, utility_sum, length_sum)


def agrees(answer: Answer, expected: Answer) -> bool:
    return all(known in (None, found) for found, known in zip(answer, expected, strict=True))


def _expected(row: dict[str, str]) -> Answer:
    length_sum = int(row["length_sum"]) if row["length_sum"] else None
    return Answer(int(row["itemsets"]), int(row["utility_sum"]), length_sum)
