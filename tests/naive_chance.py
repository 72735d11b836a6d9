"""The definitions of docs/bundles.md and docs/contrast.md, by brute force and mostly in fractions."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, product

import naive


def items_of(nodes):
    """Without the ancestors of `naive_hierarchy.py`, which take no room in a basket."""
    return [node for node in nodes if getattr(node, "depth", 0) == 0]


def size(basket):
    return len(items_of(basket))


def share_sales(one, other):
    return one.is_related(other) if hasattr(one, "depth") else one == other


def size_classes(baskets):
    classes = defaultdict(list)
    for basket in baskets:
        classes[math.floor(math.log2(size(basket) ** 2))].append(basket)
    return classes.values()


def expected_of_split(baskets, left, right):
    expected = Fraction(0)
    for own in size_classes(baskets):
        if max(map(size, own)) < len(left) + len(right):
            continue
        counts = Counter(item for basket in own for item in basket)
        lacking = {item: 1 - Fraction(counts[item], len(own)) for item in (*counts, *left, *right)}
        spread = sum(lacking[item] * (1 - lacking[item]) for item in items_of(lacking))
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


def itemsets_tested(baskets, least, min_length, max_length, containing, length):
    """By what `significance` is divided for an itemset of this length."""
    counts = Counter(item for basket in baskets for item in basket)
    free = max(sum(count >= least for count in counts.values()) - len(containing), 0)
    longest = min(max_length, max(map(size, baskets), default=0))
    lengths = range(max(min_length, len(containing)), longest + 1)
    return len(lengths) * math.comb(free, length - len(containing))


def least_support(baskets, min_support):
    return min_support if min_support >= 1 else naive.exact(min_support) * len(baskets)


def qualifying(
    baskets, customers, *, min_length=2, max_length=4, min_support=5, containing=(),
    min_adjusted_lift=1.5, significance=0.05, min_customers=5, **thresholds,
):  # fmt: skip
    """Rows of (itemset, utility, support, adjusted_lift, excess_utility)."""
    tested = baskets, least_support(baskets, min_support), max(min_length, 2), max_length
    known = {}

    def weighed(itemset):
        if itemset not in known:
            known[itemset] = measures(baskets, itemset, expected_support(baskets, itemset))
        return known[itemset]

    def beats_chance(itemset):
        parts = (*combinations(itemset, 2), itemset)
        if any(weighed(part)[1] < naive.exact(min_adjusted_lift) for part in parts):
            return False
        tests = itemsets_tested(*tested, containing, len(itemset))
        return weighed(itemset)[3] <= significance / tests

    def qualifies(itemset, utility):
        if any(share_sales(*pair) for pair in combinations(itemset, 2)):
            return False
        if len(itemset) > 1 and not beats_chance(itemset):
            return False
        if customers:
            count, top_share = buyers(baskets, customers, itemset)
            if count < min_customers or 2 * top_share > 1:
                return False
        top_basket = max(naive.utility([basket], itemset) for basket in baskets)
        return utility > 0 and 2 * top_basket <= utility

    limits = {"min_length": min_length, "max_length": max_length, "min_support": min_support}
    found = naive.mine(baskets, containing=containing, **limits, **thresholds)
    return [(*row, *weighed(row[0])[1:3]) for row in found if qualifies(*row[:2])]


def choose(rows, top_k, max_overlap, containing):
    """By their last column."""
    taken = []
    for row in sorted(rows, key=lambda row: (-row[-1], len(row[0]), row[0])):
        own = set(row[0]) - set(containing)
        others = (set(other[0]) - set(containing) for other in taken)
        shared = (
            {one for one, its in product(own, each) if share_sales(one, its)} for each in others
        )
        if all(len(each) <= max_overlap for each in shared):
            taken.append(row)
    return taken[:top_k]


def bundles(baskets, customers=None, *, top_k=20, max_overlap=0, measure="total", **options):
    rows = [
        (*row, row[2] - row[2] / row[3] if measure == "support" else row[-1])
        for row in qualifying(baskets, customers, **options)
    ]
    return [row[:-1] for row in choose(rows, top_k, max_overlap, options.get("containing", ()))]


def contrast_p_value(strata):
    """Each stratum is (support in the segment, support in all, baskets in the segment, all baskets)."""
    certain = sum(max(held + own - size, 0) for _, held, own, size in strata)
    count = sum(stratum[0] for stratum in strata) - certain
    trials = sum(min(held, own) for _, held, own, _ in strata) - certain
    mean = sum(Fraction(held * own, size) for _, held, own, size in strata) - certain
    if count < mean + 1:
        return 1
    chance = float(mean / trials)
    return sum(
        math.comb(trials, hits) * chance**hits * (1 - chance) ** (trials - hits)
        for hits in range(count, trials + 1)
    )


def contrast(segments, name, customers=None, *, top_k=20, max_overlap=0, **options):
    """As `qualifying`, then rate, rest_rate, contrast_p_value and contrast_utility. Best first."""
    baskets, everyone = segments[name], [basket for own in segments.values() for basket in own]
    given = {"min_length": 2, "max_length": 4, "min_support": 5, "containing": ()} | options
    least = {key: least_support(own, given["min_support"]) for key, own in segments.items()}
    tested = everyone, least[name], given["min_length"], given["max_length"], given["containing"]
    segments_tested = sum(len(own) >= least[key] for key, own in segments.items())
    is_own, rows = set(map(id, baskets)), []

    def stratum(some, itemset):
        own = [basket for basket in some if id(basket) in is_own]
        return naive.support(own, itemset), naive.support(some, itemset), len(own), len(some)

    for row in qualifying(baskets, customers, **options) if len(segments) > 1 else ():
        itemset, utility, support = row[:3]
        p_value = max(
            contrast_p_value([stratum(some, itemset) for some in strata])
            for strata in ([everyone], size_classes(everyone))
        )
        rate = Fraction(support, len(baskets))
        rest = Fraction(naive.support(everyone, itemset) - support, len(everyone) - len(baskets))
        tests = segments_tested * itemsets_tested(*tested, len(itemset))
        if p_value <= given.get("significance", 0.05) / tests:
            rows.append((*row, rate, rest, p_value, utility * (1 - rest / rate)))
    return choose(rows, top_k, max_overlap, given["containing"])
