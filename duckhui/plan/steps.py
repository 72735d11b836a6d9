"""SQL as values. A step names the steps it reads, and a query is rendered by walking them.

`sql/<stage>.sql` has a section for each step or expression: a line `-- name: x`, with the word
`materialized` if it is computed only once, then a comment and the SQL. There `$slot` stands for
SQL or a step, and `@helper(...)` for a guard of `engine/guards.py` or a function given as a slot.
"""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

from duckhui.engine.guards import GUARDS
from duckhui.engine.quoting import literal

_SECTION = re.compile(r"^-- name: (\w+)( materialized)?\n((?:--.*\n)+)", re.M)
_SLOT = re.compile(r"\$([a-z_]+)|@([a-z_]+)\(")


@dataclass(frozen=True, eq=False)
class Sql:
    """Text, with a step wherever it reads one."""

    parts: "tuple[str | Step | Nested, ...]"

    @property
    def inputs(self) -> "Iterator[Step]":
        for part in self.parts:
            if not isinstance(part, str):
                yield from part.query.inputs if isinstance(part, Nested) else (part,)


@dataclass(frozen=True, eq=False)
class Step:
    """A relation. It becomes a CTE of any query that reads it."""

    name: str
    sql: Sql
    materialized: bool = False  # Else it is inlined wherever it is read.
    serial: int = field(default_factory=itertools.count().__next__)  # above those of its inputs

    def materialized_if(self, wanted: bool) -> "Step":
        return replace(self, materialized=wanted)

    def where(self, *condition: "Part") -> "Step":
        return Step(self.name, sql("FROM ", self, " WHERE ", *condition))


class Nested(NamedTuple):
    """A query in a recursive CTE, whose WITH holds `first` and the steps that depend on it.

    It goes through `query()`, as DuckDB 1.4 takes seconds to parse nested WITH clauses.
    """

    query: Sql
    first: Step


Part = str | int | float | Sql | Step | Nested
Keep = Callable[[Step], Step]  # A refresh computes some steps at once, into temp tables.


def unkept(step: Step) -> Step:
    return step


def sql(*parts: Part) -> Sql:
    """These parts in a row. Texts are SQL, quoted already."""
    flat: list[str | Step | Nested] = []
    for part in parts:
        if isinstance(part, Sql):
            flat += part.parts
        else:
            flat.append(part if isinstance(part, Step | Nested) else str(part))
    return Sql(tuple(flat))


def load(path: str, /, *inputs: Step, **slots: Any) -> Sql:
    """The section `stage.name`, filled in. Each of `inputs` fills the slot of its own name."""
    slots.update((each.name, each) for each in inputs)
    pieces = _section(path).pieces
    return sql(*(each if isinstance(each, str) else each.fill(slots) for each in pieces))


def step(path: str, /, *inputs: Step, **slots: Any) -> Step:
    """As `load`, as a step with the section's name and comment."""
    section, body = _section(path), load(path, *inputs, **slots)
    return Step(path.partition(".")[2], sql(section.comment, body), section.materialized)


def render(query: Sql) -> str:
    """The query, after the steps that it needs, each under a name of its own."""
    needed, unvisited = set(), list(query.inputs)
    while unvisited:
        if (each := unvisited.pop()) not in needed:
            needed.add(each)
            unvisited += each.sql.inputs
    steps, names, uses = sorted(needed, key=lambda each: each.serial), {}, Counter[str]()
    for each in steps:
        uses[each.name] += 1
        names[each] = f"_hui_{each.name}" + f"_{uses[each.name]}" * (uses[each.name] > 1)
    return _with(steps, query, names)


def _with(steps: list[Step], query: Sql, names: Mapping[Step, str]) -> str:
    ctes: dict[Step, str] = {}

    def text(part: str | Step | Nested) -> str:
        if not isinstance(part, Nested):
            return part if isinstance(part, str) else names[part]
        inner = [part.first]
        for each in ctes:
            if any(read in inner for read in each.sql.inputs):
                inner.append(each)
        own = _text_of([ctes.pop(each) for each in inner], "".join(map(text, part.query.parts)))
        return f"FROM query({literal(own)})"

    for each in steps:
        mode, body = "NOT " * (not each.materialized), "".join(map(text, each.sql.parts))
        ctes[each] = f"{names[each]} AS {mode}MATERIALIZED (\n{body}\n)"
    return _text_of(list(ctes.values()), "".join(map(text, query.parts)))


def _text_of(ctes: list[str], query: str) -> str:
    return "WITH " + ",\n\n".join(ctes) + "\n\n" + query if ctes else query


class _Slot(NamedTuple):
    name: str
    arguments: list[str] | None = None

    def fill(self, slots: Mapping[str, Any]) -> Any:
        return slots[self.name] if self.arguments is None else slots[self.name](*self.arguments)


class _Section(NamedTuple):
    materialized: bool
    comment: str
    pieces: list[str | _Slot]


@cache
def _section(path: str) -> _Section:
    stage, name = path.split(".")
    marked, comment, body = _sections(stage)[name]
    return _Section(bool(marked), comment, list(_parse(body.strip())))


@cache
def _sections(stage: str) -> dict[str, list[str]]:
    text = resources.files("duckhui.sql").joinpath(f"{stage}.sql").read_text("utf-8")
    found = _SECTION.split(text)
    return {found[at]: found[at + 1 : at + 4] for at in range(1, len(found), 4)}


def _parse(text: str) -> Iterator[str | _Slot]:
    while match := _SLOT.search(text):
        yield text[: match.start()]
        text = text[match.end() :]
        if match[1]:
            yield _Slot(match[1])
            continue
        arguments, text = _split_arguments(text)
        if match[2] in GUARDS:
            text = GUARDS[match[2]](*arguments) + text
        else:
            yield _Slot(match[2], arguments)
    yield text


def _split_arguments(text: str) -> tuple[list[str], str]:
    """The arguments before the closing parenthesis, and the text after it."""
    arguments, depth, start = [], 0, 0
    for at, character in enumerate(text):
        if depth == 0 and character in ",)":
            arguments.append(text[start:at].strip())
            start = at + 1
            if character == ")":
                break
        depth += (character in "([") - (character in ")]")
    return arguments, text[start:]
