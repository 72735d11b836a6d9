"""The plans for streams and indexes, as far as they run in the caller's connection.

Writing takes a cursor, which sees no temp tables and no uncommitted rows. So the caller sends a
fingerprint of the rows that it sees, and the cursor refuses to go on with any others.
"""

import dataclasses
import os

from duckhui.engine.quoting import literal
from duckhui.plan.binder import Binder
from duckhui.plan.context import job_text
from duckhui.plan.input import source
from duckhui.plan.input.reading import read_source
from duckhui.plan.search import answer
from duckhui.plan.steps import Part, load, render, sql, step
from duckhui.plan.stored.catalog import find_stored, schema_of, stored_names
from duckhui.plan.stored.digests import fingerprint
from duckhui.plan.stored.index import plan_mine_index
from duckhui.request import Request


def _plan_create(request: Request, binder: Binder) -> str:
    if source.is_file(request.source) and "://" not in request.source:
        # A later refresh may run in another folder.
        path = os.path.abspath(os.path.expanduser(request.source))
        request = dataclasses.replace(request, source=path)
    return _store_call(request, binder, request)


def _plan_refresh(request: Request, binder: Binder) -> str:
    stored = find_stored(binder.ask, binder.settings.database, request.name)
    return _store_call(request, binder, stored.request)


def _store_call(request: Request, binder: Binder, reads: Request | None = None) -> str:
    seen: Part = "''"
    if reads:
        seen = sql("(", fingerprint(read_source(reads, binder, copy_rows=False)), ")")
    call = step("store.call", job=job_text(request, binder), fingerprint=seen)
    return render(answer("report", call).sql)


def _plan_list(request: Request, binder: Binder) -> str:
    database = binder.settings.database
    metas = (
        f" UNION ALL BY NAME SELECT {literal(name)} AS name, * FROM {schema_of(database, name)}._hui_meta"
        for name in stored_names(binder.ask, database)
    )
    return render(load("store.listing", metas="".join(metas)))


STORED_PLANS = {
    "hui_create_stream": _plan_create,
    "hui_create_index": _plan_create,
    "hui_mine_index": plan_mine_index,
    "hui_refresh": _plan_refresh,
    "hui_drop": _store_call,
    "hui_list": _plan_list,
}
