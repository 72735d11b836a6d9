"""SQL as a chain of named steps, each from one file in `sql/`, and the quoting that feeds them."""

import re
from collections.abc import Collection
from functools import cache
from importlib import resources
from string import Template

from duckhui.errors import LimitError, coded

_STEP_NAME = re.compile(r"\b_hui_(\w+)")


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def limit_error(message: str) -> str:
    """The argument of an error() that is to arrive as a LimitError."""
    return literal(coded(LimitError, message))


@cache
def _template(path: str) -> Template:
    text = resources.files("duckhui.sql").joinpath(f"{path}.sql").read_text("utf-8")
    return Template(text.strip())


def render(path: str, **slots: object) -> str:
    """The text of `sql/<path>.sql` with its `$slots` filled. Slots hold SQL, quoted already."""
    return _template(path).substitute(slots)


class Pipeline:
    """Collects steps. The step from `sql/input/lines.sql` is known to later ones as _hui_lines."""

    def __init__(self, **shared_slots: object) -> None:
        self.shared_slots = shared_slots
        self._steps: dict[str, str] = {}

    def add(self, path: str, *, stored: bool = False, name: str = "", **slots: object) -> None:
        """A `stored` step is computed once. Others are inlined wherever they are read.

        A step may read those added before it. One that has the name of another takes its place.
        """
        name = name or path.rpartition("/")[2]
        self.add_query(name, self.render(path, **slots), stored=stored)

    def add_query(self, name: str, query: str, *, stored: bool = False) -> None:
        mode = "MATERIALIZED" if stored else "NOT MATERIALIZED"
        self._steps[name] = f"_hui_{name} AS {mode} (\n{query}\n)"

    def inline(self, name: str) -> None:
        """For a stored step that turns out to be read only once."""
        self._steps[name] = self._steps[name].replace("AS MATERIALIZED", "AS NOT MATERIALIZED", 1)

    def add_answer(self, name: str, call: str, *, stored: bool = False, more: str = "") -> None:
        """A step for the rows of a UDF, which the step `call` has in its column `answer`."""
        self.add("search/answer", stored=stored, name=name, relation=call, more=more)

    def render(self, path: str, **slots: object) -> str:
        return render(path, **self.shared_slots | slots)

    def branch(self) -> "Pipeline":
        """A pipeline for a query nested in one of this one's steps."""
        return Pipeline(**self.shared_slots)

    def copy(self) -> "Pipeline":
        """A pipeline whose steps can be replaced without harm to this one."""
        twin = self.branch()
        twin._steps = dict(self._steps)
        return twin

    def set_aside(self, names: Collection[str], prefix: str) -> None:
        """Rename steps, so that their names can be used again.

        A nested WITH would do the same, but DuckDB 1.4 takes seconds to bind one.
        """
        new = {name: f"{prefix}_{name}" for name in names}
        self._steps = {
            new.get(name, name): _STEP_NAME.sub(lambda m: f"_hui_{new.get(m[1], m[1])}", step)
            for name, step in self._steps.items()
        }

    def finish(self, path: str, **slots: object) -> str:
        return self.finish_with(self.render(path, **slots))

    def finish_with(self, query: str) -> str:
        """The query, after the steps that it needs."""
        needed, names = [], set(_STEP_NAME.findall(query))
        for name, step in reversed(self._steps.items()):
            if name in names:
                needed.append(step)
                names.update(_STEP_NAME.findall(step))
        return "WITH " + ",\n\n".join(reversed(needed)) + "\n\n" + query if needed else query
