"""The definitions of docs/bundles.md, by brute force and in fractions where they can be."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

import naive


def size_classes(baskets):
    classes = defaultdict(list)
    for basket in baskets:
        classes[math.floor(math.log2(len(basket) ** 2))].append(basket)
    return classes.values()


def expected_of_split(baskets, left, right):
    expected = Fraction(0)
    for own in size_classes(baskets):
        if max(map(len, own)) < len(left) + len(right):
            continue
        counts = Counter(item for basket in own for item in basket)
        lacking = {item: 1 - Fraction(counts[item], len(own)) for item in (*counts, *left, *right)}
        spread = sum(q * (1 - q) for q in lacking.values())
        room = math.prod(
            max(1 - lacking[one] * lacking[other] / spread, Fraction(1, 2)) if spread else 1
            for one in left
            for other in right
        )
        expected += room * Fraction(naive.support(own, left) * naive.support(own, right), len(own))
    return expected


def expected_support(baskets, itemset):
    lengths = range(1, len(itemset) // 2 + 1) if len(itemset) <= 6 else [1]
    parts = (part for length in lengths for part in combinations(itemset, length))
    splits = ((part, set(itemset) - set(part)) for part in parts)
    return max((expected_of_split(baskets, *split) for split in splits), default=None)


def poisson_tail(count, mean):
    if count == 0 or mean == 0:
        return float(count == 0)
    counts = range(count, count + 4 * int(mean) + 100)
    return sum(math.exp(n * math.log(mean) - mean - math.lgamma(n + 1)) for n in counts)


def measures(baskets, itemset, expected):
    """expected_support, adjusted_lift, excess_utility and p_value."""
    if expected is None:
        return None, None, None, None
    support = naive.support(baskets, itemset)
    excess = naive.utility(baskets, itemset) * (1 - expected / support) if support else None
    return expected, naive.ratio(support, expected), excess, poisson_tail(support, expected)


def buyers(baskets, customers, itemset):
    """customers and top_customer_share. `customers` goes beside `baskets`."""
    bought = Counter(
        ("alone", place) if customer is None else customer
        for place, (basket, customer) in enumerate(zip(baskets, customers, strict=True))
        if naive.holding([basket], itemset)
    )
    return len(bought), naive.ratio(Fraction(max(bought.values(), default=0)), bought.total())


def bundles(
    baskets, customers=None, *, top_k=20, min_length=2, max_length=4, min_support=5, containing=(),
    min_adjusted_lift=1.5, significance=0.05, max_overlap=0, min_customers=5, **thresholds,
):  # fmt: skip
    """Rows of (itemset, utility, support, adjusted_lift, excess_utility), best first."""
    least = min_support if min_support >= 1 else naive.exact(min_support) * len(baskets)
    counts = Counter(item for basket in baskets for item in basket)
    free = max(sum(count >= least for count in counts.values()) - len(containing), 0)
    longest = min(max_length, max(map(len, baskets), default=0))
    lengths = range(max(min_length, len(containing)), longest + 1)
    known = {}

    def weighed(itemset):
        if itemset not in known:
            known[itemset] = measures(baskets, itemset, expected_support(baskets, itemset))
        return known[itemset]

    def qualifies(itemset, utility):
        parts = (*combinations(itemset, 2), itemset)
        if any(weighed(part)[1] < naive.exact(min_adjusted_lift) for part in parts):
            return False
        tests = len(lengths) * math.comb(free, len(itemset) - len(containing))
        if customers:
            count, top_share = buyers(baskets, customers, itemset)
            if count < min_customers or 2 * top_share > 1:
                return False
        top_basket = max(naive.utility([basket], itemset) for basket in baskets)
        return (
            weighed(itemset)[3] <= significance / tests
            and utility > 0
            and 2 * top_basket <= utility
        )

    limits = {"min_length": min_length, "max_length": max_length, "min_support": min_support}
    found = naive.mine(baskets, containing=containing, **limits, **thresholds)
    rows = [(*row, *weighed(row[0])[1:3]) for row in found if qualifies(*row[:2])]
    taken = []
    for row in sorted(rows, key=lambda row: (-row[4], len(row[0]), row[0])):
        own = set(row[0]) - set(containing)
        if all(len(own & set(other[0])) <= max_overlap for other in taken):
            taken.append(row)
    return taken[:top_k]
