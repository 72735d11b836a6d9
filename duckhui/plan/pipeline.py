"""SQL as a chain of named steps, each from one file in `sql/`, and the quoting that feeds them."""

from functools import cache
from importlib import resources
from string import Template


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def failure(*parts: str) -> str:
    """A call that fails the query, with the text of these SQL expressions as its message."""
    return f"error(concat({', '.join(parts)}))"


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
        """A `stored` step is computed once. Others are inlined wherever they are read."""
        name = name or path.rpartition("/")[2]
        self.add_query(name, self.render(path, **slots), stored=stored)

    def add_query(self, name: str, query: str, *, stored: bool = False) -> None:
        mode = "MATERIALIZED" if stored else "NOT MATERIALIZED"
        self._steps[name] = f"_hui_{name} AS {mode} (\n{query}\n)"

    def render(self, path: str, **slots: object) -> str:
        return render(path, **self.shared_slots | slots)

    def branch(self) -> "Pipeline":
        """A pipeline for a query nested in one of this one's steps."""
        return Pipeline(**self.shared_slots)

    def finish(self, path: str, **slots: object) -> str:
        return self.finish_with(self.render(path, **slots))

    def finish_with(self, query: str) -> str:
        return "WITH " + ",\n\n".join(self._steps.values()) + "\n\n" + query
