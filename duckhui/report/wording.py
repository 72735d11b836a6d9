"""What a report calls each kind of result and each measure, and how it explains them.

In any text, {amount} is what the utility measures and {utility} says how a line's is found.
"""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    title: str
    definition: str
    row: str  # What one row is. An s makes it plural.
    chart: Literal[
        "excess", "contrast", "members", "plain", "confidence", "history", "changes", "suggestions"
    ]
    first: str  # A sentence on the first row. {row[column]} is the text of a cell.
    measure: str = "total"


class Measure(NamedTuple):
    heading: str
    definition: str
    form: Literal["amount", "percent", "rate", "ratio", "text"] = "amount"


class Amount(NamedTuple):
    amount: str
    utility: str


_COMBINATION = "A combination is a set of items that were bought in the same basket."
_BUNDLE = "A bundle is a set of items that share baskets more often than chance explains."
_FIRST = "{row[itemset]} tops the list by {amount}: {row[utility]}."
_FIRST_BUNDLE = (
    "{row[itemset]} comes first. It is in {row[support]} baskets, {row[adjusted_lift]} times as "
    "many as by chance, which puts {row[excess_utility]} of its {amount} beyond chance."
)

KINDS = {
    "bundles": Kind("Products that sell together", _BUNDLE, "bundle", "excess", _FIRST_BUNDLE),
    "contrast": Kind(
        "What sets each segment apart",
        "Each row's items are in more of a segment's baskets than of all others, by more than "
        "chance and the sizes of its baskets explain.",
        "row",
        "contrast",
        "{row[itemset]} comes first. It is in {row[rate]} of the baskets there and in "
        "{row[rest_rate]} elsewhere, which puts {row[contrast_utility]} of its {amount} beyond "
        "that rate.",
    ),
    "mine": Kind(
        "Top combinations by {amount}",
        _COMBINATION,
        "combination",
        "members",
        _FIRST,
    ),
    "rules": Kind(
        "What else is in the basket",
        "A rule says how often the baskets that hold some items hold another one too. "
        "The two rules of a pair share one row, which leads with the surer.",
        "rule",
        "confidence",
        "{row[confidence]} of the baskets with {row[antecedent]} also hold {row[consequent]} "
        "({row[support]} in all). That rule tops the list by {amount}.",
    ),
    "recommend": Kind(
        "What to offer with each cart",
        "A suggestion is an item that a cart lacks, and that sells beyond chance with items it holds.",
        "suggestion",
        "suggestions",
        "Cart {row[basket]} is first offered {row[consequent]}, which is in {row[confidence]} of the "
        "baskets with {row[antecedent]}.",
    ),
    "windows": Kind(
        "Top combinations over time",
        _COMBINATION,
        "combination",
        "history",
        _FIRST,
    ),
    "changes": Kind(
        "What changed among the top combinations",
        "Each window's combinations of items are compared with those of the window before.",
        "combination",
        "changes",
        _FIRST,
    ),
    "windows of bundles": Kind("Bundles over time", _BUNDLE, "bundle", "history", _FIRST_BUNDLE),
    "changes of bundles": Kind(
        "What changed among the bundles", _BUNDLE, "bundle", "changes", _FIRST
    ),
}

MEASURES = {
    "itemset": Measure("Items", "", "text"),
    "basket": Measure("Cart", "", "text"),
    "rank": Measure("Rank", "", "text"),
    "antecedent": Measure("Rule", "", "text"),
    "utility": Measure("{amount}", "{utility} of these items, in the baskets that hold them all."),
    "average_utility": Measure("Average", "The {amount} divided by the number of items."),
    "earns": Measure("By item", "Each item's part of the {amount}."),
    "support": Measure("Baskets", "The number of baskets that hold all of these items."),
    "share": Measure(
        "Share",
        "The {amount} as a part of the total, in its group or window if it has one.",
        "percent",
    ),
    "rate": Measure(
        "Rate here", "The part of the segment's baskets that hold these items.", "rate"
    ),
    "rest_rate": Measure("Rate elsewhere", "The same for all the other segments together.", "rate"),
    "contrast_utility": Measure(
        "Beyond that rate", "The part of the {amount} that the rate elsewhere does not explain."
    ),
    "lift": Measure(
        "Lift",
        "How many times as often they sell together as unrelated items would. Large baskets inflate it.",
        "ratio",
    ),
    "adjusted_lift": Measure(
        "Times chance",
        "How many times as often they sell together as by chance, among baskets of like size.",
        "ratio",
    ),
    "excess_utility": Measure(
        "Beyond chance",
        "The part of the {amount} that chance does not explain. It is not what a promotion would add.",
    ),
    "excess_support": Measure(
        "Extra baskets", "How many more baskets hold them than would by chance.", "ratio"
    ),
    "customers": Measure("Customers", "The number of different buyers."),
    "consequent_utility": Measure(
        "Added item", "The part of the {amount} that comes from the item after the arrow."
    ),
    "confidence": Measure(
        "Confidence",
        "Of the baskets with the items before the arrow, the part that also hold the one after it.",
        "percent",
    ),
    "reverse_confidence": Measure(
        "Other way",
        "The confidence from the second item of a pair to the first, if that rule was found too.",
        "percent",
    ),
    "utility_confidence": Measure(
        "Weighted confidence",
        "The same as confidence, with each basket weighted by the first items' {amount}.",
        "percent",
    ),
    "expected_utility": Measure(
        "Expected gain",
        "The {amount} from the item after the arrow in one such basket, less what chance would give. "
        "It is not what an offer would add.",
    ),
    "status": Measure(
        "Status",
        "New or dropped: it entered or left the list. Rising or falling: by over 5%. Otherwise steady.",
        "text",
    ),
    "trend": Measure("Trend", "Rising, falling or steady, also for a new or dropped row.", "text"),
    "previous_utility": Measure("Previous {amount}", "The {amount} in the window before."),
    "previous_support": Measure("Previous baskets", "The number of baskets in the window before."),
    "previous_share": Measure("Previous share", "The share in the window before.", "percent"),
}

EARNINGS = Amount("earnings", "")


RANKED_BY = {"total": "utility", "average": "average_utility", "support": "support"}
RANKED_AMOUNT = {"total": "{amount}", "average": "average {amount}", "support": "baskets"}


def kind_of(command: str, kind: str, measure: str) -> Kind:
    own = KINDS.get(f"{command} of {kind}", KINDS[command])
    if measure == "total":
        return own
    first = own.first.replace("[utility]", f"[{RANKED_BY[measure]}]")
    first = first.replace("{row[excess_utility]} of its", "{row[excess_support]} of those")
    return own._replace(
        title=own.title.replace("{amount}", RANKED_AMOUNT[measure]),
        chart="plain" if own.chart == "members" else own.chart,
        first=first.replace("{amount}", RANKED_AMOUNT[measure]),
        measure=measure,
    )


def amount_of(utility: str, is_quantity: bool) -> Amount:
    if utility.strip() == "1":
        return Amount("line count", "The number of lines")
    amount = "units" if is_quantity else EARNINGS.amount
    return Amount(amount, f"The sum of {utility} over the lines")


def worded(text: str, amount: Amount, **more: object) -> str:
    """A user's name at the start keeps its case."""
    filled = text.format(**amount._asdict(), **more)
    return filled[:1].upper() + filled[1:] if text.startswith("{amount}") else filled
