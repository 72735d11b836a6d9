"""The SQL functions: macros that hand their arguments to the planner while DuckDB binds them.

The Python client cannot define a table function. So each macro is `FROM query(_hui_plan(...))`,
and the SQL that the planner returns runs in the caller's own connection and transaction.
"""

import json
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb

from duckhui.engine.binders import StagedBinder, UnboundError
from duckhui.errors import Error, for_sql
from duckhui.plan import plan
from duckhui.plan.binder import Settings, is_nested
from duckhui.plan.pipeline import literal, render
from duckhui.request import FUNCTIONS, OPTIONS, Request, checks, make_request
from duckhui.runtime import interrupts

# DuckDB binds a query on one thread, and a probe just before the step that needs it.
_observed = threading.local()


def definitions(connection_number: int) -> str:
    statements = []
    for name, (positional, keywords) in FUNCTIONS.items():
        if not name.startswith("hui_"):
            continue
        parameters = ", ".join([*positional, *(f"{keyword} := NULL" for keyword in keywords)])
        passed = (f", '{each}': {_passed(each)}" for each in positional + keywords)
        statements.append(
            f"CREATE OR REPLACE TEMP MACRO {name}({parameters}) AS TABLE FROM query("
            f"_hui_plan({connection_number}, {Settings.sql()}, "
            f"{{'function': '{name}'{''.join(passed)}}}));"
        )
    return "\n".join(statements)


def _passed(name: str) -> str:
    """Python has no faithful form for some values, such as a month, so those cross as text."""
    check = OPTIONS[name].check
    if check is checks.items:
        texts = f"if(typeof({name}) LIKE '%]', {name}::VARCHAR[], [{name}::VARCHAR])"
        return f"{{'texts': {texts}, 'type': typeof({name})}}"
    return f"{name}::VARCHAR" if check in (checks.span, checks.moment) else name


def _items(texts: list[str | None] | None, type: str) -> list[Any] | None:
    is_list = type.endswith("]")
    if texts is None or (texts == [None] and not is_list):
        return None
    if is_nested(type.rpartition("[")[0] if is_list else type):
        return [text and checks.NestedItem(text) for text in texts]
    return texts


def start_planning(*call: Any) -> str:
    """The UDF _hui_plan."""
    connection, settings, arguments = call
    function = arguments.pop("function")
    for name, value in arguments.items():
        if OPTIONS[name].check is checks.items:
            arguments[name] = _items(**value)
    interrupts.listen()
    return _plan(partial(make_request, function, arguments), connection, settings, [])


def observe(row_type: str) -> str:
    """The UDF _hui_observe. DuckDB calls it while it binds a probe, to learn a field's name."""
    _observed.row_type = row_type
    return "seen"


def resume_planning(state: str) -> str:
    """The UDF _hui_resume."""
    request, connection, settings, answers = json.loads(state)
    answers.append(_observed.row_type)
    return _plan(partial(Request.from_json, request), connection, settings, answers)


def _plan(
    get_request: Callable[[], Request],
    connection: int,
    settings: dict[str, Any],
    answers: list[Any],
) -> str:
    binder = StagedBinder(Settings(**settings), connection, answers)
    try:
        request = get_request()
        return plan(request, binder)
    except UnboundError as unbound:
        state = json.dumps([request.to_json(), connection, settings, binder.answers])
        return render(
            "input/probe", query=unbound.query, expression=unbound.expression, state=literal(state)
        )
    except KeyboardInterrupt as interrupt:
        interrupts.raise_after_the_udf(interrupt)
        return "FROM query(error('The query was interrupted.'))"
    except (Error, duckdb.Error) as error:
        # Raised in SQL, the message comes without a Python traceback around it.
        return f"FROM query(error({literal(for_sql(error))}))"
