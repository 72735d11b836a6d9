"""The examples run, and so does the code in the README and the manual."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import duckhui

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
PRINTS = {
    "category_rollup.sql": "[Bakery, Drinks]",
    "groceries.py": "SHREDDED CHEESE",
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


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("*.md")), ids=lambda page: page.name)
def test_manual(page, tmp_path, monkeypatch):
    """Blocks share one connection, whose table `sales` is examples/sales.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "sales.csv", tmp_path)
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists()
    con = duckhui.connect("shop.duckdb")
    con.execute("CREATE TABLE sales AS FROM 'sales.csv'")
    names = {"duckhui": duckhui}
    for language, code in re.findall(r"^```(sql|python|sh)\n(.*?)^```", text, re.M | re.S):
        if language == "sql":
            for statement in con.extract_statements(code):
                con.execute(statement).fetchall()
        elif language == "python":
            exec(code, names | {"con": con})
        else:
            con.close()
            for line in code.replace("\\\n", "").splitlines():
                if line.startswith("duckhui "):
                    run("-m", *shlex.split(line), cwd=tmp_path)
            con = duckhui.connect("shop.duckdb")
    con.close()
