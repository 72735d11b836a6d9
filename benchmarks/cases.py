"""The calls in the data folder's `cases.csv` and `hard_cases.csv`, with independent answers."""

import csv
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import duckdb


class Answer(NamedTuple):
    """A fingerprint of a result. An expected one has None for what is not known."""

    itemsets: int | None
    utility_sum: int | None
    length_sum: int | None  # Unknown for top-k, where miners may break a tie differently.


class Case(NamedTuple):
    file: Path
    function: str
    arguments: str
    expected: Answer
    source: str = ""  # A query in parentheses, to be mined in place of the file.
    detail: str = ""  # What sets that apart, for its name.

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.file.name.partition(".")[0], self.detail]))

    @property
    def relation(self) -> str:
        return self.source or _literal(self.file)

    @property
    def options(self) -> dict[str, str]:
        """The SQL text of each argument, by name."""
        return dict(re.findall(r"(\w+) := (.+?)(?=, \w+ := |$)", self.arguments))

    @property
    def query(self) -> str:
        return f"FROM {self.function}({_literal(self.source or self.file)}, {self.arguments})"

    def where(self, condition: str) -> "Case":
        if condition == "true":
            return self
        return self._replace(source=f"(FROM {self.relation} WHERE {condition})", detail=condition)

    def written_to(self, file: Path) -> "Case":
        """The same lines in a Parquet file."""
        with duckdb.connect() as con:
            con.execute(f"COPY (FROM {self.relation}) TO {_literal(file)}")
        return self._replace(file=file, source="")


def _literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def data_folder() -> Path:
    folder = os.environ.get("DUCKHUI_DATA")
    if not folder or not Path(folder, "cases.csv").is_file():
        raise SystemExit("Set DUCKHUI_DATA to the folder that holds cases.csv.")
    return Path(folder).resolve()


def load_cases() -> list[Case]:
    """The cases under `bench/`, whose files have `basket`, `item` and an integer `utility`."""
    return _load("cases.csv")


def load_hard_cases() -> list[Case]:
    return _load("hard_cases.csv")


def _load(name: str) -> list[Case]:
    folder = data_folder()
    with (folder / name).open(newline="", encoding="utf-8") as lines:
        return [
            Case(folder / row["file"], row["function"], row["arguments"], _expected(row)).where(
                row.get("where", "true")
            )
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
    length_sum = int(row["length_sum"]) if row.get("length_sum") else None
    return Answer(int(row["itemsets"]), int(row["utility_sum"]), length_sum)
