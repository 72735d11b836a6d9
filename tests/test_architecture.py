"""The import rules, as the table in docs/architecture.md states them."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
RULES = {
    place: re.findall(r"`([\w.]+)`", never)
    for place, never in re.findall(
        r"^\| `duckhui/([\w/]+)/` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text(), re.M
    )
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def reached(paths):
    """All that these files import, through any number of duckhui's own modules."""
    names, waiting = set(), list(paths)
    while waiting:
        for name in set(imports_of(waiting.pop())) - names:
            names.add(name)
            parts = name.split(".")
            for depth in range(2, len(parts) + 1) if parts[0] == "duckhui" else ():
                stem = ROOT.joinpath(*parts[:depth])
                waiting += filter(Path.exists, (stem.with_suffix(".py"), stem / "__init__.py"))
    return {name.removeprefix("duckhui.") for name in names}


def test_every_folder_has_a_row():
    folders = {path.parent.name for path in ROOT.glob("duckhui/*/__init__.py")} - {"sql"}
    assert folders == {place.partition("/")[0] for place in RULES}


@pytest.mark.parametrize("place", [place for place in RULES if RULES[place]])
def test_imports(place):
    paths = list((ROOT / "duckhui" / place).rglob("*.py"))
    assert paths
    broken = {
        name
        for name in reached(paths)
        for each in RULES[place]
        if f"{name}.".startswith(f"{each}.")
    }
    assert broken == set()
