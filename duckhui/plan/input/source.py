"""The `source` argument as something that can follow FROM."""

import re

from duckhui.engine.quoting import literal
from duckhui.errors import OptionError
from duckhui.plan.input.expressions import is_one_group

_PACKED = r"(\.gz|\.zst)?"
_CSV = re.compile(rf".*\.(csv|tsv|txt|spmf){_PACKED}", re.I | re.S)
_JSON = re.compile(rf".*\.(json|jsonl|ndjson){_PACKED}", re.I | re.S)
_PARQUET = re.compile(r".*\.(parquet|pq)", re.I | re.S)
_WORKBOOK = re.compile(r".*\.(xlsx|xlsm|xls|ods)", re.I | re.S)
_CSV_VIEW = "_hui_csv_"
_QUERY_START = re.compile(r"\s*(select|from|with)\s.*\s", re.I | re.S)


def is_query(source: str) -> bool:
    return source.lstrip().startswith("(") and not is_file(source)


def is_csv(source: str) -> bool:
    return _CSV.fullmatch(source) is not None


def view_kind(path: str) -> str:
    """What to call the view of a file that Python has read."""
    return "csv" if is_csv(path) else "source"


def comes_from_csv(source: str) -> bool:
    return is_csv(source) or source.startswith(_CSV_VIEW)


def is_quick_to_read(source: str) -> bool:
    """What Python has read from a CSV file is in Parquet too."""
    return is_parquet(source) or source.startswith(_CSV_VIEW)


def is_parquet(source: str) -> bool:
    return _PARQUET.fullmatch(source) is not None


def is_workbook(source: str) -> bool:
    return _WORKBOOK.fullmatch(source) is not None


def is_database(source: str) -> bool:
    return source.lower().endswith((".duckdb", ".db", ".ddb"))


def is_file(source: str) -> bool:
    return any(pattern.fullmatch(source) for pattern in (_CSV, _JSON, _PARQUET, _WORKBOOK))


def relation(option: str, source: str) -> str:
    """Anything but a CSV of sales, which `csv.py` reads with more care."""
    if is_query(source):
        if not is_one_group(source):
            raise OptionError(f"{option} must be exactly one query in parentheses, not {source!r}.")
        return f"{source}\n"
    if is_parquet(source):
        # Without union_by_name, a glob is cast to the types of its first file, losing decimals.
        is_glob = any(character in source for character in "*?[")
        return f"read_parquet({literal(source)}{', union_by_name = true' * is_glob})"
    if _JSON.fullmatch(source):
        # Without the formats, DuckDB guesses the order of 03-04-2024.
        formats = "dateformat = 'iso', timestampformat = 'iso'"
        return f"read_json({literal(source)}, sample_size = -1, union_by_name = true, {formats})"
    if is_workbook(source):
        raise OptionError(f"SQL cannot read the workbook {source!r}: load it with duckhui.read.")
    if _QUERY_START.match(source):
        raise OptionError(f"A query as {option} goes in parentheses: '({source})'.")
    return f"query_table({literal(source)})"
