"""The tables and views that duckhui makes. A comment on each tells them from the user's own."""

import json
import re

from duckhui.plan.catalog import Stored
from duckhui.plan.pipeline import identifier, literal, render
from duckhui.plan.sales import Sales
from duckhui.store.workbench import Workbench

MARK = "Kept by duckhui. Do not edit."

_CREATES = re.compile(r'^CREATE (TABLE|VIEW) ((?:"(?:[^"]|"")*"\.)+\w+)', re.M)


def create_objects(bench: Workbench, script: str) -> None:
    marks = (f"COMMENT ON {kind} {name} IS '{MARK}'" for kind, name in _CREATES.findall(script))
    bench.run(";\n".join([script.rstrip(";"), *marks]))


def drop_objects(bench: Workbench, stored: Stored, *, with_meta: bool = False) -> None:
    objects = render("store/objects", database=literal(stored.database), name=literal(stored.name))
    for kind, name, comment in bench.run(objects):
        if with_meta if name == "_hui_meta" else comment == MARK:
            bench.run(f"DROP {kind} {stored.schema}.{identifier(name)}")


def record_source(bench: Workbench, stored: Stored, sales: Sales, fingerprint: str) -> None:
    bench.run(
        f"UPDATE {stored.schema}._hui_meta SET column_types = {literal(json.dumps(sales.types))}, "
        f"decimals = (SELECT decimals FROM _hui_scale), fingerprint = {literal(fingerprint)}",
        sales.pipeline,
    )
