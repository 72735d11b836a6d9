"""The SQL functions: macros that hand their arguments to the planner while DuckDB binds them.

The Python client cannot define a table function. So each macro is `FROM query(_hui_plan(...))`,
and the SQL that the planner returns runs in the caller's own connection and transaction.
"""

import re
from functools import partial
from typing import Any

from duckhui.engine.probe import plan_or_probe
from duckhui.errors import OptionError
from duckhui.plan.binder import Settings, is_nested
from duckhui.request import FUNCTIONS, OPTIONS, checks, make_request, suggest
from duckhui.runtime import interrupts

# Users try these on any function. DuckDB's own refusal would not say which keyword it means.
_REFUSED_BY_NAME = ("levels", "measure")


def definitions(connection_number: int) -> str:
    statements = []
    for name, (positional, keywords) in FUNCTIONS.items():
        if not name.startswith("hui_"):
            continue
        if "source" in positional:
            keywords += tuple(each for each in _REFUSED_BY_NAME if each not in keywords)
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


def explain_call(query: str, message: str) -> None:
    """Raise a clearer error, if DuckDB has refused a call before the planner could see it."""
    if (macro := re.search(r"Macro (hui_\w+)\(\) does not support", message)) and macro[
        1
    ] in FUNCTIONS:
        positional, keywords = FUNCTIONS[macro[1]]
        call = query[query.lower().find(macro[1]) :]
        for name in re.findall(r"(\w+)\s*(?::=|=>)", re.sub("'[^']*'", "", call).lower()):
            if name not in positional + keywords:
                raise OptionError(f"{macro[1]} has no option {name}{suggest(name, keywords)}")
    if column := re.search(r'"query" does not support lateral.* column (".*") in', message):
        raise OptionError(
            f"Arguments must be constants, and {column[1]} is a column. To name a column of the "
            "source, put it in single quotes. To mine for each of its values, use group_by."
        )


def start_planning(*call: Any) -> str:
    """The UDF _hui_plan."""
    connection, settings, arguments = call
    function = arguments.pop("function")
    arguments = {name: value for name, value in arguments.items() if value is not None}
    for name, value in arguments.items():
        if OPTIONS[name].check is checks.items:
            arguments[name] = _items(**value)
    interrupts.listen()
    return plan_or_probe(partial(make_request, function, arguments), connection, settings, [])
