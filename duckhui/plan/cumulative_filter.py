"""The SQL around THUI-Mine's cumulative filter, which takes any bound that adds up over partitions."""

from typing import NamedTuple

from duckhui.plan.context import PlanContext
from duckhui.plan.scopes.baskets import Scopes
from duckhui.plan.search import answer
from duckhui.plan.steps import Part, Step, step


class Quotas(NamedTuple):
    ordinals: Step
    quotas: Step


def quotas_of(scopes: Scopes) -> Quotas:
    ordinals = step("thui.ordinals", *scopes)
    return Quotas(ordinals, step("thui.quotas", *scopes, ordinals))


def survivors(context: PlanContext, quotas: Quotas, twus: Step, confirms: Part) -> Step:
    """Each window's, of the rows (part, low, high, twu).

    A scope in which the condition `confirms` holds has only those whose sum in the whole window
    reaches its threshold.
    """
    entering = step("thui.entering", *quotas, pair_twus=twus)
    call = context.step("thui.filtered", *quotas, entering, confirms=confirms)
    return answer("survivors", call).materialized_if(True)
