"""Items as numbers and back."""

from duckhui.plan.sales import Sales


def add_item_numbers(sales: Sales, hopeful: str | None = None) -> None:
    """_hui_coded: the lines of the `hopeful` items, in integers. _hui_dictionary: the way back."""
    request, pipeline = sales.request, sales.pipeline
    if hopeful is None:
        conditions = ["true"]
        if request.min_utility or request.min_share:
            conditions.append("sum(worth) >= (SELECT min(min_units) FROM _hui_scopes)")
        if request.min_support:
            conditions.append("count(*) >= (SELECT min(min_count) FROM _hui_scopes)")
        hopeful = " AND ".join(conditions)
    pipeline.add("search/keyed", stored=True, same_group=sales.same_group("line", "home"))
    pipeline.add("search/items", stored=True, hopeful=hopeful)
    pipeline.add("search/coded")
    add_dictionary(sales)


def add_dictionary(sales: Sales) -> None:
    if sales.request.label:
        sales.pipeline.add("search/labels")
        sales.pipeline.add("search/labelled_dictionary", name="dictionary")
    else:
        sales.pipeline.add("search/dictionary")


def item_numbers(sales: Sales, option: str, *texts: str) -> str:
    """A subquery for the list of these items' numbers."""
    if not texts:
        return "[]::UINTEGER[]"
    return f"({sales.pipeline.render('search/required', items=sales.item_list(option, texts))})"


def labels_column(sales: Sales, numbers: str = "items", name: str = "labels") -> str:
    if not sales.request.label:
        return ""
    return f", list_transform({numbers}, lambda id: item_labels[id]) AS {name}"
