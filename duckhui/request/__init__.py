"""Every option and every function, defined once. Macros, keywords and flags all come from here."""

import dataclasses
import difflib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from duckhui.errors import OptionError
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

    min_adjusted_lift: Fraction = _option(
        checks.amount,
        "A bundle, and each pair in it, sells this many times as often as chance.",
        Fraction(3, 2),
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

    @staticmethod
    def from_json(text: str) -> "Request":
        arguments = json.loads(text, object_hook=_from_json)
        return make_request(arguments.pop("function"), arguments)


def option_of(role: str) -> str:
    return {"group": "group_by", "level": "levels"}.get(role.partition("_")[0], role)


def _to_json(value: Fraction | NestedItem) -> Any:
    return {"nested": value.text} if isinstance(value, NestedItem) else _json_number(value)


def _from_json(value: dict[str, Any]) -> Any:
    if "nested" in value:
        return NestedItem(value["nested"])
    return Fraction(value["fraction"]) if "fraction" in value else value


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


class Function(NamedTuple):
    positional: tuple[str, ...]
    keywords: tuple[str, ...]


_LISTED = ("items", "separator")
_INPUT = ("basket", "item", *_LISTED, "utility", "label", "nulls", "excluding", "group_by")
THRESHOLDS = ("min_utility", "min_share", "top_k", "min_support")
_SEARCH = (
    *THRESHOLDS,
    *("min_length", "max_length", "containing", "min_lift", "min_bond", "min_all_confidence"),
    *("kind", "algorithm", "max_results", "timeout"),
)
_OF_BUNDLES = ("min_adjusted_lift", "significance", "max_overlap", "customer", "min_customers")
_SLIDING = (*_INPUT, "ts", "slide", "width", *_SEARCH)
_WINDOWS = (*_SLIDING, *_OF_BUNDLES, "levels", "measure")
_NOT_FOR_BUNDLES = ("min_lift", "min_bond", "min_all_confidence", "kind", "algorithm")


def _without(names: Iterable[str], *unwanted: str) -> tuple[str, ...]:
    return tuple(name for name in names if name not in unwanted)


_BUNDLES = (*_INPUT, *_without(_SEARCH, *_NOT_FOR_BUNDLES), *_OF_BUNDLES, "levels")
FUNCTIONS = {
    "hui_bundles": Function(("source",), (*_BUNDLES, "measure")),
    "hui_contrast": Function(("source",), ("segment", *_BUNDLES)),
    "hui_mine": Function(("source",), (*_INPUT, *_SEARCH, "levels", "measure")),
    "hui_score": Function(("source", "itemsets"), (*_INPUT, "customer")),
    "hui_baskets": Function(("source", "itemset"), _without(_INPUT, "label")),
    "hui_rules": Function(
        ("source",), (*_INPUT, *_SEARCH, "antecedent", "consequent", "min_confidence", "customer")
    ),
    "hui_recommend": Function(
        ("source", "carts"),
        (
            *(*_INPUT, "top_k", "rank_by", "consequent", "min_support", "max_length"),
            *("min_confidence", "min_adjusted_lift", "max_p_value", "top_itemsets"),
            *("max_results", "timeout"),
        ),
    ),
    "hui_windows": Function(("source",), _WINDOWS),
    "hui_changes": Function(("source",), _WINDOWS),
    "hui_filter": Function(("source",), _SLIDING),
    "hui_candidates": Function(("source",), _SLIDING),
    "hui_create_stream": Function(("name", "source"), _WINDOWS),
    "hui_create_index": Function(("name", "source"), _without(_INPUT, "group_by")),
    "hui_mine_index": Function(
        ("name",), _without((*_INPUT, *_SEARCH, "measure"), *_LISTED, "group_by", "algorithm")
    ),
    "hui_refresh": Function(("name",), ("since", "rebuild")),
    "hui_drop": Function(("name",), ()),
    "hui_list": Function((), ()),
    "to_spmf": Function(("source",), _without(_INPUT, "group_by")),  # not in SQL
}


def make_request(function: str, arguments: Mapping[str, Any]) -> Request:
    """Check the arguments of a call, alone and against each other. None means 'not given'."""
    positional, keywords = FUNCTIONS[function]
    values = {}
    for name, value in arguments.items():
        if name not in positional + keywords:
            raise OptionError(f"{function} has no option {name}{suggest(name, keywords)}")
        if value is not None:
            values[name] = checked(name, OPTIONS[name].check, value)
    for name in positional:
        if not values.get(name):
            raise OptionError(f"{function} needs its argument {name}. {OPTIONS[name].help}")
    request = Request(function, **values)
    if "significance" in keywords or request.wants_bundles:
        request = _with_bundle_defaults(request, keywords)
    request = _with_rule_defaults(request)
    _check_together(request, keywords)
    return request


def _with_rule_defaults(request: Request) -> Request:
    given = request.arguments()
    defaults: dict[str, Any] = {}
    if request.function == "hui_recommend":
        defaults = {"top_k": 3, "min_support": Fraction(5), "max_length": 2}
    elif request.consequent and not given.keys() & {*THRESHOLDS, "antecedent"}:
        # Else every subset of every basket with a consequent would be a rule.
        others = len(set(request.consequent) - set(request.containing)) > 0
        defaults["max_length"] = max(2, request.min_length or 0, len(request.containing) + others)
    return dataclasses.replace(request, **(defaults | given))


def _with_bundle_defaults(request: Request, keywords: tuple[str, ...]) -> Request:
    given = request.arguments()
    if not request.wants_bundles:
        for name in given.keys() & set(_OF_BUNDLES):
            raise OptionError(f"{name} is for bundles: add kind := 'bundles', or leave it out.")
        return request
    if "significance" not in keywords:
        raise OptionError("kind := 'bundles' is for windows, changes and streams: use hui_bundles.")
    if "min_customers" in given and not request.customer:
        raise OptionError("min_customers needs customer, the column that names the buyer.")
    if request.measure == "average":
        raise OptionError("Bundles cannot go with measure := 'average': use 'total' or 'support'.")
    if "segment" in keywords:
        _check_segment(request)
    elif 1 in (request.min_length, request.max_length):
        raise OptionError("A bundle has two items or more: raise min_length and max_length.")
    longest = max(4, request.min_length or 0, len(request.containing))
    defaults: dict[str, Any] = {
        "top_k": 20,
        "min_length": min(2, request.max_length or 2),
        "max_length": longest,
        "min_support": Fraction(5),
    }
    return dataclasses.replace(request, **(defaults | given))


def _check_segment(request: Request) -> None:
    if not request.segment:
        raise OptionError(
            "hui_contrast needs segment, the column or expression whose values it compares, "
            "such as 'store' or 'month(ts)'."
        )
    if request.segment.casefold() in map(str.casefold, request.group_by):
        raise OptionError(
            f"{request.segment!r} is both segment and group_by, which leaves each segment "
            "nothing to be compared with: take it out of group_by."
        )


def checked(name: str, check: checks.Check, value: Any) -> Any:
    try:
        return check(value)
    except checks.WantedError as wanted:
        shown = repr(value) if isinstance(value, str) else str(value)
        raise OptionError(f"{name} must be {wanted}, not {shown[:80]}.") from None


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a sentence about an unknown name."""
    folded = {each.casefold(): each for each in known}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=1)
    return f"; did you mean {folded[nearest[0]]!r}?" if nearest else "."


def _check_together(request: Request, keywords: tuple[str, ...]) -> None:
    given = request.arguments()
    if "top_k" in keywords and not given.keys() & {*THRESHOLDS, "antecedent", "consequent"}:
        raise OptionError(
            "Say what to return with min_utility, min_share, top_k or min_support; "
            "top_k := 20 is a good start."
        )
    if request.items and "item" in given:
        raise OptionError("Give item for one item to a row, or items for several, but not both.")
    if request.separator and not request.items:
        raise OptionError("separator needs the column that it splits: add items := 'column'.")
    for name in ("containing", "antecedent", "consequent", "itemset"):
        for item in set(getattr(request, name)) & set(request.excluding):
            raise OptionError(f"{item!r} is in both {name} and excluding: take it out of one.")
    for item in set(request.antecedent) & set(request.consequent):
        raise OptionError(f"{item!r} is in both antecedent and consequent: take it out of one.")
    if request.kind == "maximal" and request.top_k:
        raise OptionError("kind := 'maximal' cannot go with top_k: use a threshold, or 'closed'.")
    _check_lengths(request)
    if request.levels:
        _check_levels(request)
    if "slide" in keywords:
        _check_windows(request)
    elif request.algorithm == "thui":
        raise OptionError("algorithm := 'thui' mines windows only: use hui_windows, or 'coui'.")


def _check_lengths(request: Request) -> None:
    least = {"min_length": request.min_length or 1, "containing": len(request.containing)}
    most = {"max_length": request.max_length}
    if request.function in ("hui_rules", "hui_recommend"):
        least["a rule"] = 2
    if request.antecedent:
        least["antecedent"] = most["antecedent"] = len(request.antecedent) + 1
    for low_name, low in least.items():
        for high_name, high in most.items():
            if high and low > high:
                raise OptionError(
                    f"{low_name} needs {low} items but {high_name} allows {high}: change one."
                )


def _check_levels(request: Request) -> None:
    if request.function == "hui_create_stream":
        raise OptionError("A stream cannot keep levels: use hui_windows, or one level as item.")
    if request.kind == "closed":
        raise OptionError(
            "kind := 'closed' cannot go with levels, since an ancestor is in every basket of its "
            "items: leave kind out, or use 'maximal'."
        )
    if request.roles["item"] in request.levels:
        raise OptionError(
            f"levels has the item ({request.roles['item']}): list only its ancestors."
        )


def _check_windows(request: Request) -> None:
    if request.slide is None or request.width is None:
        raise OptionError(
            "Windows need slide and width: both intervals, such as '1 week' and '4 weeks', "
            "or both numbers of baskets."
        )
    if isinstance(request.slide, int) != isinstance(request.width, int):
        raise OptionError("slide and width must both be intervals or both be numbers of baskets.")
    if isinstance(request.slide, str) and request.ts is None:
        raise OptionError("Windows by time need ts, the column that holds the time of a line.")
