"""Options against each other: the defaults that depend on others, and what cannot go together."""

import dataclasses
from fractions import Fraction
from typing import Any

from duckhui.errors import OptionError
from duckhui.request.functions import OF_BUNDLES, THRESHOLDS
from duckhui.request.options import Request


def settled(request: Request, keywords: tuple[str, ...]) -> Request:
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
    elif request.consequent and not (
        request.min_utility or request.min_share or request.top_k or request.antecedent
    ):
        # Else every subset of every basket with a consequent would be a rule.
        others = len(set(request.consequent) - set(request.containing)) > 0
        defaults["max_length"] = max(2, request.min_length or 0, len(request.containing) + others)
    return dataclasses.replace(request, **(defaults | given))


def _with_bundle_defaults(request: Request, keywords: tuple[str, ...]) -> Request:
    given = request.arguments()
    if not request.wants_bundles:
        for name in given.keys() & set(OF_BUNDLES):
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
    if request.roles["item"].casefold() in map(str.casefold, request.levels):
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
