"""The plans for streams and indexes, as far as they run in the caller's connection.

Writing takes a cursor, which sees no temp tables and no uncommitted rows. So the caller sends a
fingerprint of the rows that it sees, and the cursor refuses to go on with any others.
"""

import dataclasses
import os

from duckhui.plan import source
from duckhui.plan.binder import Binder
from duckhui.plan.catalog import find_stored, schema_of, stored_names
from duckhui.plan.coui import job_text
from duckhui.plan.digests import fingerprint_query
from duckhui.plan.index import plan_mine_index
from duckhui.plan.pipeline import Pipeline, literal, render
from duckhui.plan.sales import read_sales
from duckhui.request import Request

_NO_META = """SELECT NULL::VARCHAR AS name, NULL::VARCHAR AS kind, NULL::VARCHAR AS request,
    NULL::VARCHAR AS time_zone, NULL::INTEGER AS format_version, NULL::TIMESTAMP AS refreshed_at
    WHERE false"""


def _plan_create(request: Request, binder: Binder) -> str:
    if source.is_file(request.source) and "://" not in request.source:
        # A later refresh may run in another folder.
        path = os.path.abspath(os.path.expanduser(request.source))
        request = dataclasses.replace(request, source=path)
    return _store_call(request, binder, _fingerprint(request, binder))


def _plan_refresh(request: Request, binder: Binder) -> str:
    stored = find_stored(binder.ask, binder.settings.database, request.name)
    return _store_call(request, binder, _fingerprint(stored.request, binder))


def _fingerprint(request: Request, binder: Binder) -> str:
    return f"({fingerprint_query(read_sales(request, binder, stored=False))})"


def _plan_drop(request: Request, binder: Binder) -> str:
    return _store_call(request, binder, "''")


def _store_call(request: Request, binder: Binder, fingerprint: str) -> str:
    pipeline = Pipeline()
    arguments = f"{job_text(request, binder)}, {fingerprint}, current_setting('search_path')"
    call = f"SELECT _hui_store({arguments}) AS answer"
    pipeline.add_query("done", call, stored=True)
    return pipeline.finish("search/answer", relation="_hui_done", more="")


def _plan_list(request: Request, binder: Binder) -> str:
    database = binder.settings.database
    metas = (
        f"SELECT {literal(name)} AS name, * FROM {schema_of(database, name)}._hui_meta"
        for name in stored_names(binder.ask, database)
    )
    return render("store/listing", metas=" UNION ALL BY NAME ".join([_NO_META, *metas]))


STORED_PLANS = {
    "hui_create_stream": _plan_create,
    "hui_create_index": _plan_create,
    "hui_mine_index": plan_mine_index,
    "hui_refresh": _plan_refresh,
    "hui_drop": _plan_drop,
    "hui_list": _plan_list,
}
