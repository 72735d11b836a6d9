"""The schemas in which a source's names are looked up, kept from its creation to each refresh."""

import json
import re
from collections.abc import Callable
from typing import Any

from duckhui.engine.quoting import literal
from duckhui.plan.stored.catalog import Stored, schema_of

_NAME = r""""(?:[^"]|"")*"|[^".,]+"""
_ENTRY = re.compile(rf"(?:({_NAME})\.)?({_NAME})")


def to_store(setting: str, database: str) -> str:
    """What follows the current schema. The current database goes unnamed: files get renamed."""
    entries = [map(_unquoted, entry) for entry in _ENTRY.findall(setting)[1:]]
    return json.dumps([(None if home in ("", database) else home, name) for home, name in entries])


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name


def restore(run: Callable[[str], list[Any]], stored: Stored) -> None:
    first = schema_of(stored.database, stored.source_schema)
    run(f"USE {first}")
    if stored.search_path:
        # One that is gone would be an error, even if the source never needed it.
        present = run("SELECT database_name, schema_name FROM duckdb_schemas()")
        known = {schema_of(*each).lower() for each in present}
        later = (schema_of(home or stored.database, name) for home, name in stored.search_path)
        path = [first, *(each for each in later if each.lower() in known)]
        run(f"SET search_path = {literal(','.join(path))}")
