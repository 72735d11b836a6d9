"""From a request to the one SQL query that answers it."""

from duckhui.plan.binder import Binder
from duckhui.plan.chance import plan_bundles
from duckhui.plan.changes import plan_changes
from duckhui.plan.contrast import plan_contrast
from duckhui.plan.input.reading import read_source
from duckhui.plan.measures import plan_baskets, plan_rules, plan_score
from duckhui.plan.mine import plan_mine, plan_windows
from duckhui.plan.recommend import plan_recommend
from duckhui.plan.spmf import plan_spmf_input
from duckhui.plan.stored.calls import STORED_PLANS
from duckhui.plan.thui import plan_candidates, plan_filter
from duckhui.request import Request

PLANS = {
    "hui_bundles": plan_bundles,
    "hui_contrast": plan_contrast,
    "hui_mine": plan_mine,
    "hui_score": plan_score,
    "hui_baskets": plan_baskets,
    "hui_rules": plan_rules,
    "hui_recommend": plan_recommend,
    "hui_windows": plan_windows,
    "hui_changes": plan_changes,
    "hui_filter": plan_filter,
    "hui_candidates": plan_candidates,
    "to_spmf": plan_spmf_input,
}


def plan(request: Request, binder: Binder) -> str:
    if request.function in STORED_PLANS:
        return STORED_PLANS[request.function](request, binder)
    return PLANS[request.function](read_source(request, binder))
