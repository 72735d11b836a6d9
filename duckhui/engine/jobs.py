"""The first argument of a UDF call, which says what the call is for."""

import json
from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from duckhui.engine.connections import cursor_of
from duckhui.plan.binder import Settings
from duckhui.request import Request, request_from_json
from duckhui.runtime.budget import Budget


class Job(NamedTuple):
    request: Request
    budget: Budget
    settings: Settings
    connection: int

    def cursor(self) -> DuckDBPyConnection:
        return cursor_of(self.connection, self.settings)


def read_job(job: pa.ChunkedArray, started: pa.ChunkedArray | None = None) -> Job:
    request_text, setting_values, connection = json.loads(job[0].as_py())
    request, settings = request_from_json(request_text), Settings(*setting_values)
    budget = Budget(settings.threads, request.max_results, settings.memory_bytes)
    if request.timeout and started is not None:
        budget.timeout, budget.started = float(request.timeout), started[0].as_py()
    return Job(request, budget, settings, connection)
