"""What the request's measure, or its choice of bundles, does to a result's order and columns."""

from duckhui.mining.objectives.average import ONE
from duckhui.plan import chance
from duckhui.plan.context import PlanContext
from duckhui.plan.steps import Part, sql

# Doubles could make two averages equal, or part two that are.
_KEYS = {"total": "units", "average": f"units::HUGEINT * {ONE} // len(items)", "support": "support"}


def best_first(context: PlanContext) -> str:
    return f"{_KEYS[context.request.measure]} DESC, len(items) ASC, items ASC"


def added_names(context: PlanContext) -> set[str]:
    is_average = context.request.measure == "average"
    return {"average_utility"} if is_average else chance.window_column_names(context)


def added_columns(context: PlanContext) -> Part:
    """The end of a select list. They are all doubles."""
    if context.request.measure == "average":
        return sql(", ", context.load("search.average_utility"))
    return chance.window_columns(context)
