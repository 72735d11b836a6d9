"""The plan that writes sales as the lines of an SPMF input file."""

from duckhui.plan.context import PlanContext
from duckhui.plan.items import labelled


def plan_spmf_input(context: PlanContext) -> str:
    items = labelled(context, context.step("search.all_items").materialized_if(False))
    names = context.step("spmf.names", labelled_items=items)
    return context.finish("spmf.write", names, context.step("spmf.basket_items", names))
