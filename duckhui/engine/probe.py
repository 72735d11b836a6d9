"""Learning a source's types while DuckDB binds a macro, when its connection takes no query.

This leans on the order of binding, which tests/test_duckdb_assumptions.py checks.
"""

import json
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb

from duckhui.engine import spills
from duckhui.engine.binders import first_row
from duckhui.engine.connections import cursor_of
from duckhui.engine.quoting import literal
from duckhui.errors import Error, for_sql
from duckhui.plan import plan
from duckhui.plan.binder import Settings
from duckhui.request import Request, request_from_json
from duckhui.runtime import interrupts

# The first branch has no rows. It is there to be bound: struct_extract needs its key at that time,
# so _hui_observe sees the query's column types before _hui_resume plans the rest.
_PROBE = """SELECT * EXCLUDE (_hui_probe) FROM (
    SELECT struct_extract({{seen: 1}}, _hui_observe({unbound.expression})) AS _hui_probe
    FROM ({unbound.query}) AS _hui_row WHERE false
    UNION ALL BY NAME FROM query(_hui_resume({state}))
)"""
_observed = threading.local()  # DuckDB binds both branches on one thread.


class UnboundError(Exception):
    """Planning must wait until DuckDB has bound this query."""

    def __init__(self, query: str, expression: str) -> None:
        self.query, self.expression = query, expression


class StagedBinder:
    """For a connection that is busy binding a macro, and so cannot be asked anything.

    A question about types ends the planning. `plan_or_probe` has DuckDB bind the query,
    and then plans again from the start, with the answers so far.
    """

    def __init__(self, settings: Settings, connection: int, answers: list[Any]) -> None:
        self.settings, self.connection, self.answers = settings, connection, answers
        self._asked = 0

    def describe(self, query: str, expression: str) -> str:
        if self._asked == len(self.answers):
            raise UnboundError(query, expression)
        return str(self._next_answer())

    def ask(self, query: str) -> list[Any]:
        if self._asked == len(self.answers):
            # Access settings belong to the database, so they hold for this cursor too.
            with cursor_of(self.connection, self.settings) as cursor, interrupts.as_keyboard():
                self.answers.append(first_row(cursor, query))
        return list(self._next_answer())

    def _next_answer(self) -> Any:
        self._asked += 1
        return self.answers[self._asked - 1]


def observe(row_type: str) -> str:
    """The UDF _hui_observe. DuckDB calls it while it binds a probe, to learn a field's name."""
    _observed.row_type = row_type
    return "seen"


def resume_planning(state: str) -> str:
    """The UDF _hui_resume."""
    request, connection, settings, answers = json.loads(state)
    answers.append(_observed.row_type)
    return plan_or_probe(partial(request_from_json, request), connection, settings, answers)


def plan_or_probe(
    get_request: Callable[[], Request],
    connection: int,
    settings: dict[str, Any],
    answers: list[Any],
) -> str:
    spills.close_all_of(connection)
    binder = StagedBinder(Settings(**settings), connection, answers)
    try:
        request = get_request()
        return plan(request, binder)
    except UnboundError as unbound:
        state = json.dumps([request.to_json(), connection, settings, binder.answers])
        return _PROBE.format(unbound=unbound, state=literal(state))
    except KeyboardInterrupt as interrupt:
        interrupts.raise_after_the_udf(interrupt)
        return "FROM query(error('The query was interrupted.'))"
    except (Error, duckdb.Error) as error:
        # Raised in SQL, the message comes without a Python traceback around it.
        return f"FROM query(error({literal(for_sql(error))}))"
