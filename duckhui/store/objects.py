"""The tables and views that duckhui makes. A comment on each tells them from the user's own."""

import json
import re
from collections.abc import Callable
from typing import Any

from duckhui.engine.quoting import identifier, literal
from duckhui.plan.context import PlanContext
from duckhui.plan.steps import Sql, load, render
from duckhui.plan.stored.catalog import Stored
from duckhui.store.transaction import RefreshTransaction

MARK = "Kept by duckhui. Do not edit."

_CREATES = re.compile(r'^CREATE (TABLE|VIEW) ((?:"(?:[^"]|"")*"\.)+\w+)', re.M)


def create_objects(transaction: RefreshTransaction, statements: Sql) -> None:
    script = render(statements)
    marks = (f"COMMENT ON {kind} {name} IS '{MARK}'" for kind, name in _CREATES.findall(script))
    transaction.run(";\n".join([script.rstrip(";"), *marks]))


def list_objects(run: Callable[[str], list[Any]], stored: Stored) -> list[Any]:
    """The kind, name and comment of each view and table in its schema."""
    where = {"database": literal(stored.database), "name": literal(stored.name)}
    return run(render(load("store.objects", **where)))


def drop_objects(
    transaction: RefreshTransaction, stored: Stored, *, with_meta: bool = False
) -> None:
    for kind, name, comment in list_objects(transaction.run, stored):
        if with_meta if name == "_hui_meta" else comment == MARK:
            transaction.run(f"DROP {kind} {stored.schema}.{identifier(name)}")


def record_source(transaction: RefreshTransaction, context: PlanContext, fingerprint: str) -> None:
    types = literal(json.dumps(context.types))
    update = context.load("store.record_source", types=types, fingerprint=literal(fingerprint))
    transaction.run(update)
