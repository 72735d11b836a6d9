"""A large CSV file with text ids, decimal prices and unused columns, from SQL and the command line.

Arguments: the sizes in millions of lines (default: 15).
"""

import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.process import run_child
from benchmarks.table import format_bytes, format_seconds, print_table
from duckhui import generate
from duckhui.engine.quoting import literal

ROLES = {"basket": "order_id", "item": "sku", "utility": "qty * price"}
# The first leaves next to nothing to search, so its time is that of reading.
QUESTIONS = {"Reading": {"min_share": 0.5}, "Top 20": {"top_k": 20}}
EXPORT = """
    SELECT printf('ORD-%09d', basket) AS order_id,
        TIMESTAMP '2024-01-01' + INTERVAL (basket * 17) SECOND AS sold_at,
        printf('C%06d', hash(basket) % 200000) AS customer, 'Store ' || basket % 40 AS store,
        printf('SKU-%05d', item) AS sku, 'Product ' || item AS name,
        1 + hash(basket, item) % 5 AS qty, ((50 + hash(item) % 5000) / 100)::DECIMAL(9, 2) AS price
"""


def write_csv(folder: str, millions: float) -> Path:
    lines, path = Path(folder, "lines.parquet"), Path(folder, "sales.csv")
    with duckdb.connect() as con:
        con.execute("SET enable_progress_bar = false")
        generate(lines, baskets=int(millions * 100_500), items=10_000, con=con)
        con.sql(f"{EXPORT} FROM {literal(str(lines))}").write_csv(str(path))
    return path


def commands(path: Path, question: dict[str, float]) -> dict[str, list[object]]:
    options = ROLES | question
    keywords = ", ".join(f"{name} := {value!r}" for name, value in options.items())
    query = f"FROM hui_mine({literal(str(path))}, {keywords})"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    return {"SQL": ["sql", query], "Command line": ["mine", path, *flags]}


def measure(millions: float) -> list[list[str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = write_csv(folder, millions)
        size = format_bytes(path.stat().st_size)
        for title, question in QUESTIONS.items():
            row, answers = [f"{millions:g}M", size, title], set()
            for words in commands(path, question).values():
                child = run_child([sys.executable, "-m", "duckhui", *words, "--format", "csv"])
                row += [format_seconds(child.wall_seconds), format_bytes(child.peak_bytes)]
                answers.add(child.stdout)
            if len(answers) > 1:
                raise SystemExit(f"SQL and the command line disagree on {millions:g}M lines.")
            rows.append(row)
    return rows


if __name__ == "__main__":
    measure(0.001)  # Compiles the search, if need be.
    sizes = [float(size) for size in sys.argv[1:]] or [15]
    header = ["Lines", "File", "Question", "SQL", "Peak memory", "Command line", "Peak memory"]
    print_table(header, [row for millions in sizes for row in measure(millions)])
