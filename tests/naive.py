"""The definitions, by brute force. A basket is a dict from item to utility."""

import math
import os
from collections import defaultdict
from datetime import timedelta
from fractions import Fraction
from itertools import combinations

THOROUGHNESS = 10 if os.environ.get("HYPOTHESIS_PROFILE") == "thorough" else 1


def exact(number):
    return Fraction(str(number))


def to_baskets(lines, excluding=()):
    baskets = defaultdict(lambda: defaultdict(Fraction))
    for basket, item, utility in lines:
        if item not in excluding:
            baskets[basket][item] += exact(utility)
    return list(baskets.values())


def holding(baskets, itemset):
    return [basket for basket in baskets if all(item in basket for item in itemset)]


def support(baskets, itemset):
    return len(holding(baskets, itemset))


def utility(baskets, itemset, members=None):
    return sum(basket[item] for basket in holding(baskets, itemset) for item in members or itemset)


def total(baskets):
    return sum(sum(basket.values()) for basket in baskets)


def lift(baskets, itemset):
    chances = (Fraction(support(baskets, [item]), len(baskets)) for item in itemset)
    return Fraction(support(baskets, itemset), len(baskets)) / math.prod(chances)


def bond(baskets, itemset):
    holding_any = sum(any(item in basket for item in itemset) for basket in baskets)
    return Fraction(support(baskets, itemset), holding_any)


def all_confidence(baskets, itemset):
    return Fraction(support(baskets, itemset), max(support(baskets, [item]) for item in itemset))


def is_closed(baskets, itemset):
    return set.intersection(*map(set, holding(baskets, itemset))) == set(itemset)


def count_all(baskets):
    """The utility and the support of every itemset that occurs."""
    utilities, supports = defaultdict(int), defaultdict(int)
    for basket in baskets:
        items = sorted(basket)
        values = [basket[item] for item in items]
        for length in range(1, len(basket) + 1):
            for itemset, own in zip(
                combinations(items, length), combinations(values, length), strict=True
            ):
                utilities[itemset] += sum(own)
                supports[itemset] += 1
    return utilities, supports


def mine(
    baskets, *, top_k=None, kind="all", measure="total", containing=(), excluding=(), **limits
):
    """Rows of (itemset, utility, support), best first."""
    least = {name: exact(value) for name, value in limits.items()}
    net = total(baskets)
    if "min_share" in least and net <= 0:
        return []
    if least.get("min_support", 1) < 1:
        least["min_support"] *= len(baskets)
    utilities, supports = count_all(baskets)

    def earned(itemset):
        return (
            Fraction(utilities[itemset], len(itemset))
            if measure == "average"
            else utilities[itemset]
        )

    measures = {
        "min_utility": earned,
        "min_share": lambda itemset: earned(itemset) / net,
        "min_support": supports.get,
        "min_length": len,
        "min_lift": lambda itemset: lift(baskets, itemset),
        "min_bond": lambda itemset: bond(baskets, itemset),
        "min_all_confidence": lambda itemset: all_confidence(baskets, itemset),
    }
    max_length = least.pop("max_length", math.inf)
    found = [
        itemset
        for itemset in supports
        if len(itemset) <= max_length
        and set(containing) <= set(itemset)
        and all(measures[name](itemset) >= limit for name, limit in least.items())
        and (kind != "closed" or is_closed(baskets, itemset))
    ]
    if kind == "maximal":
        sets = list(map(set, found))
        found = [one for one in found if not any(map(set(one).__lt__, sets))]
    rows = [(itemset, utilities[itemset], supports[itemset]) for itemset in found]
    return sorted(rows, key=lambda row: best_first(row, measure))[:top_k]


def best_first(row, measure="total"):
    itemset, earned, *counts = row
    if measure != "total":
        earned = counts[0] if measure == "support" else Fraction(earned, len(itemset))
    return -earned, len(itemset), itemset


def rules(
    baskets, *, top_k=None, antecedent=None, consequent=None, min_confidence=0, min_lift=0, **options
):  # fmt: skip
    """Rows of (antecedent, consequent, utility, consequent's utility, support, three ratios)."""
    options["min_length"] = max(options.get("min_length", 2), 2)
    if antecedent:
        options["min_length"] = options["max_length"] = len(antecedent) + 1
        options["containing"] = [*options.get("containing", ()), *antecedent]
    rows, wanted = [], consequent
    for itemset, earned, count in mine(baskets, **options):
        for consequent in (item for item in itemset if not wanted or item in wanted):
            rest = tuple(item for item in itemset if item != consequent)
            confidence = Fraction(count, support(baskets, rest))
            rule_lift = confidence * len(baskets) / support(baskets, [consequent])
            if antecedent and set(rest) != set(antecedent):
                continue
            if confidence >= exact(min_confidence) and rule_lift >= exact(min_lift):
                own = utility(baskets, itemset, [consequent])
                utility_confidence = ratio(earned - own, utility(baskets, rest))
                rows.append(
                    (
                        rest,
                        consequent,
                        earned,
                        own,
                        count,
                        confidence,
                        utility_confidence,
                        rule_lift,
                    )
                )
    return rows[:top_k]


def ratio(part, whole):
    return part / whole if whole > 0 else None


def time_windows(con, table, slide, width, zone=None):
    """(start, end, complete, lines by basket) of each window, from DuckDB's own time_bucket."""

    def bucket(ts):
        return f"time_bucket(INTERVAL '{slide}', {ts}{f', {zone!r}' if zone else ''})"

    def at(moment):
        """Python compares the two hours that a change of the clock repeats as if they were one."""
        return moment.timestamp() if zone else moment

    rows = con.execute(f"""
        SELECT {bucket("min(ts) OVER (PARTITION BY basket)")}, min(ts) OVER (PARTITION BY basket),
            basket, item, utility
        FROM {table}
    """).fetchall()
    first, last = (end((row[0] for row in rows), key=at) for end in (min, max))
    earliest, latest = (end((row[1] for row in rows), key=at) for end in (min, max))
    windows, start = [], first
    while True:
        following = f"SELECT {bucket(f'$1 + INTERVAL {slide!r}')}, $1 + INTERVAL '{width}'"
        next_start, end = con.execute(following, [start]).fetchall()[0]
        reaches_end = latest.date() >= (end - timedelta(microseconds=1)).date()
        complete = earliest.date() <= start.date() and (
            at(latest) >= at(end) if "hour" in slide else reaches_end
        )
        lines = [row[2:] for row in rows if at(start) <= at(row[0]) < at(end)]
        windows.append((start, end, complete, lines))
        if at(end) > at(last):
            return windows
        start = next_start


def count_windows(lines, slide, width):
    order = sorted({line[0] for line in lines})
    windows = []
    for first in range(0, len(order), slide):
        inside = order[first : first + width]
        own = [line for line in lines if line[0] in inside]
        windows.append((first + 1, first + width + 1, len(inside) == width, own))
        if first + width >= len(order):
            break
    return windows


def mine_windows(windows, **options):
    return [
        (*window, *row) for *window, lines in windows for row in mine(to_baskets(lines), **options)
    ]


def changes(windows, **options):
    rows, before, earlier = [], set(), None
    for *window, lines in windows:
        baskets = to_baskets(lines)
        now = {row[0] for row in mine(baskets, **options)}
        for itemset in now | before:
            earned = utility(baskets, itemset)
            previous = None if earlier is None else utility(earlier, itemset)
            amounts, added = (earned, previous), ()
            if options.get("measure") == "support":
                amounts = added = (
                    support(baskets, itemset),
                    None if earlier is None else support(earlier, itemset),
                )
            elif options.get("measure") == "average":
                added = (Fraction(earned, len(itemset)),)
            status = trend = None if previous is None else "steady"
            if trend and abs(amounts[0] - amounts[1]) > abs(amounts[1]) / 20:
                status = trend = "rising" if amounts[0] > amounts[1] else "falling"
            if itemset not in before or itemset not in now:
                status = "new" if itemset in now else "dropped"
            previous_share = None if earlier is None else ratio(previous, total(earlier))
            shares = ratio(earned, total(baskets)), previous_share
            rows.append((*window, itemset, status, earned, previous, *shares, *added, trend))
        before, earlier = now, baskets
    return rows
