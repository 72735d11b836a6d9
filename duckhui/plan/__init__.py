"""From a request to the one SQL query that answers it."""

from duckhui.plan.binder import Binder
from duckhui.plan.measures import plan_baskets, plan_rules, plan_score
from duckhui.plan.mine import plan_mine
from duckhui.plan.sales import read_sales
from duckhui.request import Request

_PLANS = {
    "hui_mine": plan_mine,
    "hui_score": plan_score,
    "hui_baskets": plan_baskets,
    "hui_rules": plan_rules,
}


def plan(request: Request, binder: Binder) -> str:
    return _PLANS[request.function](read_sales(request, binder))
