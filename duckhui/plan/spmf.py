"""The plan that writes sales as the lines of an SPMF input file."""

from duckhui.plan.sales import Sales


def plan_spmf_input(sales: Sales) -> str:
    pipeline, labelled = sales.pipeline, bool(sales.request.label)
    pipeline.add("search/every_item", name="numbers")
    pipeline.add("search/labels")
    pipeline.add(
        "files/spmf_names",
        stored=True,
        name="names",
        label="label" if labelled else "NULL",
        labels="LEFT JOIN _hui_labels USING (item)" * labelled,
    )
    pipeline.add("files/spmf_cells", stored=True)
    return pipeline.finish("files/spmf_input")
