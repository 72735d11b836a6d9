"""Every option, defined once. Macros, keywords and flags all come from here."""

import dataclasses
import json
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from duckhui.request import checks
from duckhui.request.checks import ItemName, NestedItem
from duckhui.runtime.budget import DEFAULT_MAX_RESULTS


def _option(check: checks.Check, help: str, default: Any = None) -> Any:
    return dataclasses.field(default=default, metadata={"check": check, "help": help})


@dataclass(frozen=True)
class Request:
    """One call, checked. Build it with `make_request`."""

    function: str

    source: str = _option(checks.text, "A table, view, file, glob or query in parentheses.")
    basket: str | tuple[str, ...] = _option(
        checks.key, "The column or expression that names the basket.", "basket"
    )
    item: str = _option(checks.text, "The column or expression that names the item.", "item")
    items: str | None = _option(checks.text, "In place of item, a column with several to a row.")
    separator: str | None = _option(checks.separator, "What stands between the items of a text.")
    utility: str = _option(
        checks.text_or_number,
        "What a line earns, such as 'qty * price'. 1 counts lines.",
        "utility",
    )
    label: str | None = _option(checks.text, "A column of display names for the items.")
    nulls: str = _option(
        checks.choice("error", "skip"), "What a row with a NULL does: error or skip.", "error"
    )
    excluding: tuple[ItemName, ...] = _option(checks.items, "Items whose lines are ignored.", ())
    group_by: tuple[str, ...] = _option(checks.texts, "Columns whose groups are mined alone.", ())
    levels: tuple[str, ...] = _option(
        checks.texts, "Columns with the item's ancestors, nearest first.", ()
    )

    min_utility: Fraction | None = _option(checks.amount, "Earn at least this amount.")
    min_share: Fraction | None = _option(checks.fraction, "Earn this fraction of the net total.")
    top_k: int | None = _option(checks.count, "Only this many, the best first.")
    min_support: Fraction | None = _option(
        checks.count_or_fraction, "Be in this many baskets or, below 1, this fraction of them."
    )
    min_length: int | None = _option(checks.count, "Have at least this many items.")
    max_length: int | None = _option(checks.count, "Have at most this many items.")
    containing: tuple[ItemName, ...] = _option(checks.items, "Items that must all be present.", ())
    min_lift: Fraction | None = _option(
        checks.amount, "Have this lift: P(itemset) over the product of its items' P."
    )
    min_bond: Fraction | None = _option(
        checks.fraction, "Be in this fraction of the baskets that hold any member."
    )
    min_all_confidence: Fraction | None = _option(
        checks.fraction, "Be in this fraction of the baskets of the commonest member."
    )
    kind: str = _option(
        checks.choice("all", "closed", "maximal", "bundles"),
        "Which itemsets: all, closed, maximal or, in windows, bundles.",
        "all",
    )
    measure: str = _option(
        checks.choice("total", "average", "support"),
        "What to rank by: total utility, average utility for each item, or support.",
        "total",
    )
    algorithm: str = _option(
        checks.choice("auto", "coui", "thui", "two_phase"), "auto, coui, thui or two_phase.", "auto"
    )
    max_results: int = _option(
        checks.count, "More rows than this is an error.", DEFAULT_MAX_RESULTS
    )
    timeout: Fraction | None = _option(checks.amount, "More seconds than this is an error.")

    min_adjusted_lift: Fraction | None = _option(
        checks.amount,
        "A bundle, and each pair in it, sells this many times as often as chance. By default 1.5.",
    )
    significance: Fraction = _option(
        checks.fraction, "The chance that pure noise gives any bundle.", Fraction(1, 20)
    )
    max_overlap: int = _option(checks.whole, "Two bundles share at most this many items.", 0)
    customer: str | None = _option(checks.text, "The column or expression that names the buyer.")
    min_customers: int = _option(checks.count, "A bundle has this many buyers, with customer.", 5)
    segment: str | None = _option(
        checks.text, "The column or expression whose values are compared, such as 'month(ts)'."
    )

    itemsets: str = _option(checks.text, "A relation with a column `itemset`.")
    itemset: tuple[ItemName, ...] = _option(checks.items, "The items that a basket must hold.", ())
    antecedent: tuple[ItemName, ...] = _option(
        checks.items, "Only rules from exactly these items.", ()
    )
    consequent: tuple[ItemName, ...] = _option(
        checks.items, "Only rules that lead to one of these items.", ()
    )
    min_confidence: Fraction | None = _option(
        checks.fraction, "The rule holds in this fraction of the antecedent's baskets."
    )

    carts: str = _option(checks.text, "The baskets to suggest items for, given as the source is.")
    rank_by: str = _option(
        checks.choice("utility", "confidence"),
        "What makes a suggestion best: its expected utility, or its confidence.",
        "utility",
    )
    max_p_value: Fraction = _option(
        checks.fraction, "The most that a rule's p_value may be.", Fraction(1, 1000)
    )
    top_itemsets: int = _option(
        checks.count, "Rules come from this many pairs, those that earn the most.", 50_000
    )

    ts: str | None = _option(checks.text, "The column or expression with the time of a line.")
    slide: int | str | None = _option(
        checks.span, "The step between windows: '1 week', or baskets."
    )
    width: int | str | None = _option(checks.span, "A window's length, a multiple of the slide.")

    name: str = _option(checks.text, "The name of the stream or index, and of its schema.")
    since: str | None = _option(checks.moment, "Leave windows that start before this as stored.")
    rebuild: bool = _option(checks.flag, "Mine all again, even if that erases history.", False)

    @property
    def groups(self) -> dict[str, str]:
        """A segment is the last of them."""
        groups = {f"group_{number}": text for number, text in enumerate(self.group_by, start=1)}
        return groups | {"segment": self.segment} if self.segment else groups

    @property
    def level_roles(self) -> dict[str, str]:
        return {f"level_{number}": text for number, text in enumerate(self.levels, start=1)}

    @property
    def roles(self) -> dict[str, str]:
        """Each column that the plan works with, and the user's text for it."""
        basket = self.basket if isinstance(self.basket, str) else f"({', '.join(self.basket)})"
        texts = {"basket": basket, "item": self.items or self.item}
        texts |= {role: getattr(self, role) for role in ("utility", "ts", "label", "customer")}
        return {role: text for role, text in texts.items() if text} | self.groups | self.level_roles

    @property
    def wants_bundles(self) -> bool:
        return self.function in ("hui_bundles", "hui_contrast") or self.kind == "bundles"

    @property
    def least_adjusted_lift(self) -> float:
        """A best seller never has much lift, and is still the likeliest thing to be forgotten."""
        return float(self.min_adjusted_lift or (1 if self.rank_by == "confidence" else 1.5))

    @property
    def lengths(self) -> tuple[int, int]:
        """The fewest and the most items that an itemset to be mined can have."""
        if self.antecedent:
            return len(self.antecedent) + 1, len(self.antecedent) + 1
        shortest = 2 if self.function == "hui_rules" else 1
        return max(shortest, self.min_length or 1), self.max_length or 2**62

    def arguments(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        values = {name: getattr(self, name) for name in OPTIONS}
        return {name: value for name, value in values.items() if value != OPTIONS[name].default}

    def to_json(self) -> str:
        arguments = {"function": self.function, **self.arguments()}
        return json.dumps(arguments, default=_to_json)


def option_of(role: str) -> str:
    return {"group": "group_by", "level": "levels"}.get(role.partition("_")[0], role)


def _to_json(value: Fraction | NestedItem) -> Any:
    return {"nested": value.text} if isinstance(value, NestedItem) else _json_number(value)


def _json_number(number: Fraction) -> Any:
    """As plain as it can be without a change of value."""
    if number.denominator == 1:
        return int(number)
    if float(number) > 0 and checks.amount(float(number)) == number:
        return float(number)
    return {"fraction": str(number)}


class Option(NamedTuple):
    check: checks.Check
    help: str
    default: Any


OPTIONS = {
    field.name: Option(field.metadata["check"], field.metadata["help"], field.default)
    for field in dataclasses.fields(Request)
    if field.metadata
}
