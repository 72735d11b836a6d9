"""The examples run, and so does the code in the README and the manual."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import duckhui

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
PRINTS = {
    "category_rollup.sql": "[Bakery, Drinks]",
    "groceries.py": "BABY DIAPERS + BABY WIPES",
    "losses.sql": "-42",
    "nightly_stream.py": "Green tea + Jam + Scone",
    "netting_returns.sql": "55",
    "pandas_and_polars.py": "item_utilities",
    "per_store.sql": "South  [Coffee, Milk]",
    "profit_table.sql": "15.40",
    "with_sqlalchemy.py": "[(['scone', 'tea'], 7)]",
}

pytestmark = pytest.mark.usefixtures("compiled")


def run(*arguments, cwd):
    done = subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "name", sorted(p.name for p in EXAMPLES.iterdir() if p.suffix in (".py", ".sql"))
)
def test_example(name):
    command = [name] if name.endswith(".py") else ["-m", "duckhui", "sql", name]
    output = run(*command, cwd=EXAMPLES)
    assert PRINTS[name] in output
    if name == "groceries.py":
        readme = (ROOT / "README.md").read_text("utf-8")
        assert all(line in readme for line in output.splitlines() if "+" in line)


def shown(relation):
    """Rows as text, in an order and with columns that do not vary between runs."""
    kept = [name for name in relation.columns if name not in ("seconds", "refreshed_at")]
    rows = relation.project(", ".join(f'"{name}"::VARCHAR' for name in kept)).fetchall()
    lines = (" | ".join(re.sub(r"(\.\d{4})\d+", r"\1", str(cell)) for cell in row) for row in rows)
    return [" | ".join(kept), *sorted(lines)]


def output_of(page, folder):
    """Blocks share one connection, whose table `sales` is examples/sales.csv."""
    con = duckhui.connect("shop.duckdb")
    con.execute("SET TimeZone = 'UTC'; CREATE TABLE sales AS FROM 'sales.csv'")
    for language, code in re.findall(r"^```(sql|python|sh)\n(.*?)^```", page, re.M | re.S):
        if language == "sql":
            for statement in con.extract_statements(code):
                result = con.sql(statement.query)
                if statement.type in (duckdb.StatementType.SELECT, duckdb.StatementType.CALL):
                    yield from shown(con.from_arrow(result.to_arrow_table()))
        elif language == "python":
            exec(code, names := {"duckhui": duckhui, "con": con})
            for value in names.values():
                if isinstance(value, duckdb.DuckDBPyRelation):
                    yield from shown(value)
        else:
            con.close()
            for line in code.replace("\\\n", "").splitlines():
                if line.startswith("duckhui "):
                    output = run("-m", *shlex.split(line), cwd=folder)
                    yield from re.sub(r"[\d.]+ s$", "", output, flags=re.M).splitlines()
            con = duckhui.connect("shop.duckdb")
    con.close()


PAGES = [
    pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name == "recommend.md"))
    for page in sorted((ROOT / "docs").glob("*.md"))
]


@pytest.mark.parametrize("page", PAGES)
def test_manual(page, tmp_path, monkeypatch):
    """With RECORD_MANUAL=1 this rewrites the expected output, for you to read before you commit."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "sales.csv", tmp_path)
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
    output = [line.rstrip() for line in output_of(text, tmp_path)]
    expected = ROOT / "tests" / "manual" / f"{page.stem}.txt"
    if os.environ.get("RECORD_MANUAL") and output:
        expected.write_text("".join(f"{line}\n" for line in output), "utf-8")
    assert output == (expected.read_text("utf-8").splitlines() if expected.exists() else [])
