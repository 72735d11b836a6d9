"""Items as numbers and back."""

from duckhui.plan.sales import Sales
from duckhui.request.checks import ItemName

_LABELLED_ITEMS = "_hui_items LEFT JOIN _hui_labels USING (item)"


def add_item_numbers(sales: Sales) -> None:
    """_hui_coded: the lines of the hopeful items, in integers. _hui_dictionary: the way back."""
    add_keyed(sales)
    add_items(sales)
    add_dictionary(sales)


def add_keyed(sales: Sales, baskets: str = "_hui_baskets", *, stored: bool = True) -> None:
    same_group = sales.same_group("line", "home")
    sales.pipeline.add(
        "search/keyed",
        stored=stored,
        baskets=baskets,
        same_group=same_group,
        in_time=sales.in_time("basket_id, item"),
    )


def add_items(sales: Sales) -> None:
    request, conditions = sales.request, ["true"]
    if request.min_utility or request.min_share:
        conditions.append("sum(worth) >= (SELECT min(min_units) FROM _hui_scopes)")
    if request.min_support:
        conditions.append("count(*) >= (SELECT min(min_count) FROM _hui_scopes)")
    sales.pipeline.add("search/items", stored=True, hopeful=" AND ".join(conditions))
    sales.pipeline.add("search/coded")


def add_dictionary(sales: Sales, labelled_items: str = _LABELLED_ITEMS) -> None:
    if sales.request.label:
        sales.pipeline.add("search/labels")
        sales.pipeline.add("search/labelled_dictionary", name="dictionary", items=labelled_items)
    else:
        sales.pipeline.add("search/dictionary")


def item_numbers(sales: Sales, option: str, *texts: ItemName) -> str:
    """A subquery for the list of these items' numbers."""
    if not texts:
        return "[]::UINTEGER[]"
    return f"({sales.pipeline.render('search/required', items=sales.naming.items(option, texts))})"


def labels_column(sales: Sales, numbers: str = "items", name: str = "labels") -> str:
    if not sales.request.label:
        return ""
    return f", list_transform({numbers}, lambda id: item_labels[id]) AS {name}"
